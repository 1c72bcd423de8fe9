import json

from tests.android import junit
from tests.android.running import make
from tests.toy_language import CODE, answers_with_the_pack, base_in, run_with_the_pack


def test_a_language_pack_reaches_the_java_engine_with_no_change_to_its_code(tmp_path):
    built = make("build/onnxruntime.path")
    resources, source = tmp_path / "resources", tmp_path / "Constants.java"
    run_with_the_pack(tmp_path, "-m", "fedkey_android.shared", resources / "fedkey", source)
    assert source.read_text() == (built / "Constants.java").read_text()

    base_in(CODE).save(resources / "fedkey" / "base")
    (tmp_path / "toy.json").write_text(json.dumps(answers_with_the_pack(tmp_path)[CODE]))
    # Java looks for a resource on the boot class path first, so these replace the built ones.
    options = f"-Xbootclasspath/a:{resources}", f"-Dvectors={tmp_path}"
    cases = junit.cases_in("engine/test", "onnxruntime", "ToyLanguageCheck.java")
    junit.run(cases, tmp_path, *options)
    assert cases
    for case in cases:
        junit.check(case, tmp_path)
