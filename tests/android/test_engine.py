from fedkey_android.jvm import RUNTIMES
from tests.android import vectors
from tests.android.running import classes_in, junit


def test_the_engine_agrees_with_python_on_both_runtimes(built, base, tmp_path):
    vectors.write(base, tmp_path)
    every = classes_in("engine/test")
    graphs = [name for name in every if name.endswith(("ModelTest", "KeyboardTest"))]
    for runtime, classes in zip(RUNTIMES, (every, graphs), strict=True):
        junit(runtime, classes, f"-Dvectors={tmp_path}")
