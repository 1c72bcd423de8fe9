<?xml version="1.0" encoding="UTF-8"?>
<!-- Maven only fetches. The Makefile checks each file against libraries.sha256, and builds. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.fedkey</groupId>
  <artifactId>libraries</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <!-- In the APK. -->
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
      <version>1.87</version>
    </dependency>

    <!-- On the JVM. -->
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
      <version>1.28.0</version> <!-- later versions send telemetry by default -->
    </dependency>
    <dependency>
      <groupId>com.vaadin.external.google</groupId>
      <artifactId>android-json</artifactId>
      <version>0.0.20131108.vaadin1</version>
    </dependency>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>android-all-instrumented</artifactId>
      <version>15-robolectric-13954326-i7</version>
    </dependency>

    <!-- To build. -->
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>android-all</artifactId>
      <version>8.0.0_r4-robolectric-r1</version> <!-- API 26 -->
    </dependency>
    <dependency>
      <groupId>com.guardsquare</groupId>
      <artifactId>proguard-base</artifactId>
      <version>7.3.2</version> <!-- 7.7 and 7.8 leave the lambdas in -->
    </dependency>
    <dependency>
      <groupId>com.jakewharton.android.repackaged</groupId>
      <artifactId>dalvik-dx</artifactId>
      <version>16.0.1</version>
    </dependency>

    <!-- To test. -->
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
    </dependency>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>robolectric</artifactId>
      <version>4.16</version>
      <exclusions>
        <!-- Only Google's repository has these. app/test/androidx stands in for them. -->
        <exclusion>
          <groupId>androidx.test</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>androidx.test.espresso</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.codehaus.mojo</groupId>
      <artifactId>animal-sniffer</artifactId>
      <version>1.24</version>
      <exclusions>
        <exclusion> <!-- Robolectric brings a newer one -->
          <groupId>org.ow2.asm</groupId>
          <artifactId>asm</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>net.sf.androidscents.signature</groupId>
      <artifactId>android-api-level-26</artifactId>
      <version>8.0.0_r2</version>
      <type>signature</type>
    </dependency>
  </dependencies>
</project>
