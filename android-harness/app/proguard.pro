# ProGuard drops the unused bulk of Bouncy Castle, and turns lambdas into classes: dx would leave
# them as invoke-custom, which crashes on a phone.
# A class of this version may not call a static method of one of Java's own interfaces, such as
# Comparator.comparing. ApiLevelTest finds such a call in the engine.
-target 1.7
-dontobfuscate
-dontoptimize
-dontnote
-keep class org.fedkey.**, ai.onnxruntime.** { *; }
-keepclassmembers enum * { public static **[] values(); }
# Its unused parts name what Android lacks. The tests check every reference that is left.
-dontwarn org.bouncycastle.**
# This class of Android's implements a hidden interface, which is not among the library classes.
-dontwarn android.os.PersistableBundle
