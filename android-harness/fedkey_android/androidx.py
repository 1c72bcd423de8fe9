"""Writes stand-ins for androidx.test: python -m fedkey_android.androidx FOLDER

Robolectric reports lifecycle events to that library, which only Google's Maven repository has. No
test here listens for those events, so the stand-ins do nothing.
"""

import sys
from pathlib import Path

LIFECYCLE, INTENT = "androidx.test.runner.lifecycle", "androidx.test.runner.intent"
REGISTER = "public static void registerInstance"
SIGNAL = "public void signalLifecycleChange"
TYPES = {
    LIFECYCLE: [
        "enum Stage "
        "{PRE_ON_CREATE, CREATED, STARTED, RESUMED, PAUSED, STOPPED, RESTARTED, DESTROYED}",
        "enum ApplicationStage {PRE_ON_CREATE, CREATED}",
        "interface ActivityLifecycleMonitor {}",
        "interface ApplicationLifecycleMonitor {}",
        f"class ActivityLifecycleMonitorRegistry {{{REGISTER}(ActivityLifecycleMonitor m) {{}}}}",
        "class ApplicationLifecycleMonitorRegistry "
        f"{{{REGISTER}(ApplicationLifecycleMonitor m) {{}}}}",
    ],
    INTENT: [
        "interface IntentMonitor {}",
        f"class IntentMonitorRegistry {{{REGISTER}(IntentMonitor m) {{}}}}",
        "class IntentStubberRegistry {public static boolean isLoaded() {return false;}}",
    ],
    "androidx.test.internal.runner.lifecycle": [
        "class ActivityLifecycleMonitorImpl implements ActivityLifecycleMonitor "
        f"{{{SIGNAL}(Stage s, Activity a) {{}}}}",
        "class ApplicationLifecycleMonitorImpl implements ApplicationLifecycleMonitor "
        f"{{{SIGNAL}(Application a, ApplicationStage s) {{}}}}",
    ],
    "androidx.test.internal.runner.intent": [
        "class IntentMonitorImpl implements IntentMonitor "
        "{public void signalIntent(android.content.Intent i) {}}"
    ],
    "androidx.test.platform.app": [
        "class InstrumentationRegistry {static Instrumentation it; "
        f"{REGISTER}(Instrumentation i, android.os.Bundle b) {{it = i;}} "
        "public static Instrumentation getInstrumentation() {return it;}}"
    ],
}


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    imports = f"import android.app.*; import {LIFECYCLE}.*; import {INTENT}.*;"
    for package, types in TYPES.items():
        for source in types:
            file = folder / f"{source.split()[1]}.java"
            file.write_text(f"package {package}; {imports} public {source}\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
