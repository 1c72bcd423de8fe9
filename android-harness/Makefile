# Builds the engine and the app into build/. The repository's own Makefile and the tests call this.
PYTHON ?= ../.venv/bin/python
KEYSTORE ?= local.keystore
export KEYSTORE_PASSWORD ?= not-a-secret
# Microsoft's onnxruntime-android archive. Without it, the app runs the graphs in plain Java.
ONNXRUNTIME_AAR ?=
# The folder of the bundle that the app starts with. Without it, that is the English base bundle.
BUNDLE ?=
GRADLE ?= gradle
# Set this to test the classes as javac writes them, which saves the wait for ProGuard.
SKIP_PROGUARD ?=

TOOLS := $(shell ./tools.sh folder)
FRAMEWORK := $(shell ./tools.sh framework)
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
JAVAC := javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -proc:none -Xlint:-options -XDsuppressNotes
JAVA := java -XX:TieredStopAtLevel=1

files = $(shell find $(1) -type f -not -path '*__pycache__*')
sources = $(filter %.java,$^)
path = $(subst $(eval) ,:,$(strip $(1)))
library = $(addprefix build/lib/,$(shell grep -o ' $(1)-[0-9].*' libraries.sha256))
BOUNCY := $(call library,bcprov-jdk18on)
ANDROID := $(call library,android-all)
INSTRUMENTED := $(call library,android-all-instrumented)
ONNXRUNTIME := $(call library,onnxruntime)
ENGINE := build/engine.jar $(BOUNCY) $(call library,android-json)
JUNIT := build/lib/junit-4.13.2.jar $(call library,hamcrest-core)

# $(call compile,RELEASE,CLASS PATH,MORE SOURCES) makes the target, a jar, from its Java prerequisites.
define compile
rm -rf $(basename $@) && mkdir -p $(basename $@)
$(JAVAC) --release $(1) -cp '$(call path,$(2))' -d $(basename $@) $(sources) $(3)
jar cf $@ -C $(basename $@) .
endef

# $(call record,TEXT) writes the target only if its text changes, so that its time stays otherwise.
record = echo '$(1)' | cmp -s - $@ || echo '$(1)' > $@

.PHONY: apk gradle tests bench hashes always
.DELETE_ON_ERROR:
.SILENT:

apk: build/fedkey.apk

tests: build/fedkey.apk build/interpreter.path build/onnxruntime.path build/robolectric.path

bench: build/interpreter.path build/onnxruntime.path
	$(PYTHON) -m fedkey_android.bench

hashes: ## after a change to pom.xml
	$(fetch)
	cd build/lib && $(SHA256) * > ../../libraries.sha256

define fetch
rm -rf build/lib
mvn --batch-mode --quiet --strict-checksums -DoutputDirectory=build/lib \
	org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
endef

build/verified: pom.xml libraries.sha256
	echo "Fetching the Java libraries"
	$(fetch)
	cd build/lib && $(SHA256) * | sort > ../fetched && sort ../../libraries.sha256 | diff - ../fetched
	touch $@

# This file changes only when another bundle is asked for. A bundle's manifest has its files' hashes.
build/bundle: always
	mkdir -p build
	$(call record,$(if $(BUNDLE),$(shell $(SHA256) '$(BUNDLE)/manifest.json' 2>&1 | tr -d "'")))

build/shared.jar: Makefile build/bundle \
		$(call files,fedkey_android ../common ../models ../protocol ../device_sim/fedkey_device)
	rm -rf build/shared
	$(PYTHON) -m fedkey_android.shared build/shared/fedkey build/latest/Constants.java $(if $(BUNDLE),'$(BUNDLE)')
	jar cf $@ -C build/shared .

# Most changes to the Python code leave the constants alone, and then no Java is compiled again.
build/Constants.java: build/shared.jar
	cmp -s build/latest/Constants.java $@ || cp build/latest/Constants.java $@

# The engine

build/engine.jar: $(call files,engine/src) build/Constants.java build/verified
	$(call compile,8,$(filter-out $@,$(ENGINE)))

build/onnxruntime-session.jar: $(call files,engine/onnxruntime) build/engine.jar
	$(call compile,8,$(ENGINE) $(ONNXRUNTIME))

# The interpreter and the app are tested in the shrunk classes that the dex is made from.
TESTED := $(if $(SKIP_PROGUARD),build/app.jar build/engine.jar $(BOUNCY),build/shrunk.jar)
ON_THE_JVM := build/engine-tests.jar build/shared.jar $(call library,android-json) $(JUNIT)

build/engine-tests.jar: $(call files,engine/test) build/engine.jar | build/shared.jar
	$(call compile,17,$(ENGINE) $(JUNIT))

# Each .path file holds a class path, and making it builds everything on that path.
build/interpreter.path: build/engine-tests.jar $(filter-out $(BOUNCY),$(TESTED)) always
	$(call record,$(call path,$(ON_THE_JVM) $(TESTED)))

build/onnxruntime.path: build/engine-tests.jar build/onnxruntime-session.jar always
	$(call record,$(call path,$(ON_THE_JVM) $(ENGINE) build/onnxruntime-session.jar $(ONNXRUNTIME)))

# The app

build/resources.apk: app/AndroidManifest.xml ../pyproject.toml $(call files,app/res)
	mkdir -p build
	$(TOOLS)aapt2 compile --dir app/res -o build/res.zip
	$(TOOLS)aapt2 link -I '$(FRAMEWORK)' --manifest $< --java build/R -o $@ build/res.zip \
		$$($(PYTHON) -m fedkey_android.version)

build/R/org/fedkey/app/R.java: build/resources.apk ;

build/app.jar: $(call files,app/src) build/R/org/fedkey/app/R.java build/engine.jar
	$(call compile,8,build/engine.jar $(ANDROID))

# This file changes only when another runtime is asked for.
build/runtime: always
	mkdir -p build
	$(call record,$(ONNXRUNTIME_AAR))

build/native: build/runtime $(ONNXRUNTIME_AAR)
	rm -rf $@ && mkdir -p $@/lib
ifdef ONNXRUNTIME_AAR
	cd $@ && jar xf '$(abspath $(ONNXRUNTIME_AAR))' classes.jar jni/arm64-v8a jni/x86_64
	mv $@/jni/arm64-v8a $@/jni/x86_64 $@/lib
endif

NATIVE := $(if $(ONNXRUNTIME_AAR),build/onnxruntime-session.jar)

build/java8.jar: fedkey_android/java8.py build/verified
	$(PYTHON) -m fedkey_android.java8 $@

build/shrunk.jar: app/proguard.pro build/java8.jar build/app.jar build/native $(NATIVE)
	rm -f $@
	$(JAVA) -cp 'build/lib/*' proguard.ProGuard @$< \
		-injars '$(call path,build/app.jar build/engine.jar $(BOUNCY) $(NATIVE) $(if $(NATIVE),build/native/classes.jar))' \
		-outjars '$@(org/**.class,ai/**.class)' \
		-libraryjars 'build/java8.jar:$(ANDROID)(android/**.class,org/json/**.class)'

build/classes.dex: build/shrunk.jar
	$(JAVA) -cp $(call library,dalvik-dx) com.android.dx.command.Main --dex --min-sdk-version=26 --output=$@ $<

$(KEYSTORE):
	umask 077 && keytool -genkeypair -keystore $@ -storepass:env KEYSTORE_PASSWORD -alias fedkey \
		-keyalg EC -groupname secp256r1 -validity 10000 -dname CN=fedkey 2> /dev/null

build/fedkey.apk: build/resources.apk build/classes.dex build/shared.jar $(KEYSTORE)
	$(PYTHON) -m fedkey_android.package build/unaligned.apk build/resources.apk build/classes.dex \
		build/shared/fedkey build/native/lib
	$(TOOLS)zipalign -f 4 build/unaligned.apk build/aligned.apk
	$(TOOLS)apksigner sign --ks '$(KEYSTORE)' --ks-pass env:KEYSTORE_PASSWORD \
		--v4-signing-enabled false --out $@ build/aligned.apk

# The Gradle build, against the SDK that ANDROID_HOME names, or else against a stand-in.

GRADLE_APK := build/gradle/outputs/apk/debug/fedkey-debug.apk

build/sdk: fedkey_android/stand_in_sdk.py app/AndroidManifest.xml build/java8.jar
	rm -rf $@
	$(PYTHON) -m fedkey_android.stand_in_sdk $@ '$(FRAMEWORK)' $(ANDROID) build/java8.jar

gradle: $(if $(ANDROID_HOME),,build/sdk)
	command -v $(firstword $(GRADLE)) > /dev/null || { echo "Install Gradle: see docs/android-studio.md" >&2; exit 2; }
	$(if $(ANDROID_HOME),,ANDROID_HOME='$(CURDIR)/build/sdk') $(GRADLE) --no-daemon assembleDebug \
		$(if $(ANDROID_HOME),,-Pandroid.builder.sdkDownload=false) $(if $(BUNDLE),'-Pbundle=$(BUNDLE)')
	$(TOOLS)apksigner verify $(GRADLE_APK)
	jar tf $(GRADLE_APK) | grep -x fedkey/base/manifest.json > /dev/null

UNWANTED := $(ANDROID) $(INSTRUMENTED) $(ENGINE) $(ONNXRUNTIME) $(call library,json)
ROBOLECTRIC = build/shared.jar build/engine-tests.jar \
	$(filter-out $(UNWANTED),$(wildcard build/lib/*.jar)) $(INSTRUMENTED)

# Robolectric's shadowOf names this class, and javac 17 cannot read its instrumented form.
build/tab-spec: build/verified
	rm -rf $@ && mkdir -p $@
	cd $@ && jar xf '$(abspath $(ANDROID))' 'android/widget/TabHost$$TabSpec.class'

build/app-tests.jar: $(call files,app/test) fedkey_android/androidx.py build/app.jar build/engine-tests.jar \
		build/tab-spec
	$(PYTHON) -m fedkey_android.androidx build/androidx
	$(call compile,17,build/tab-spec build/app.jar build/engine.jar $(BOUNCY) $(ROBOLECTRIC),build/androidx/*.java)
	jar uf $@ -C app/test com

# Robolectric itself needs all of Bouncy Castle, so that goes before the shrunk copy.
build/robolectric.path: build/app-tests.jar $(filter-out $(BOUNCY),$(TESTED)) always
	$(call record,$(call path,$< $(BOUNCY) $(TESTED) $(ROBOLECTRIC)))
