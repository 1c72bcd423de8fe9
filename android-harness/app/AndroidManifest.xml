<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="org.fedkey.app">

  <uses-sdk android:minSdkVersion="26" android:targetSdkVersion="35" />

  <!-- The first two are unused until the person joins an aggregator. The third keeps the jobs over a restart. -->
  <uses-permission android:name="android.permission.INTERNET" />
  <uses-permission android:name="android.permission.ACCESS_NETWORK_STATE" />
  <uses-permission android:name="android.permission.RECEIVE_BOOT_COMPLETED" />

  <application
      android:name=".App"
      android:allowBackup="false"
      android:extractNativeLibs="true"
      android:icon="@drawable/icon"
      android:label="@string/name"
      android:largeHeap="true"
      android:networkSecurityConfig="@xml/network"
      android:theme="@style/Screen">

    <service
        android:name=".KeyboardService"
        android:exported="true"
        android:label="@string/name"
        android:permission="android.permission.BIND_INPUT_METHOD">
      <intent-filter>
        <action android:name="android.view.InputMethod" />
      </intent-filter>
      <meta-data android:name="android.view.im" android:resource="@xml/method" />
    </service>

    <service
        android:name=".TrainingJob"
        android:exported="false"
        android:permission="android.permission.BIND_JOB_SERVICE" />

    <service
        android:name=".PersonalJob"
        android:exported="false"
        android:permission="android.permission.BIND_JOB_SERVICE" />

    <activity
        android:name=".SetupActivity"
        android:exported="true"
        android:windowSoftInputMode="adjustResize|stateHidden">
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>

    <!-- Android's own settings open this screen, so it must be exported. -->
    <activity
        android:name=".SettingsActivity"
        android:exported="true"
        android:label="@string/settings_title" />

    <activity
        android:name=".WordsActivity"
        android:exported="false"
        android:label="@string/words_title"
        android:windowSoftInputMode="adjustPan|stateHidden" />

    <activity
        android:name=".JoinActivity"
        android:configChanges="orientation|screenSize|screenLayout|smallestScreenSize|keyboard|keyboardHidden|uiMode"
        android:exported="true"
        android:label="@string/join_title"
        android:windowSoftInputMode="adjustResize|stateHidden">
      <intent-filter>
        <action android:name="android.intent.action.VIEW" />
        <category android:name="android.intent.category.DEFAULT" />
        <category android:name="android.intent.category.BROWSABLE" />
        <data android:scheme="fedkey" android:host="join" />
      </intent-filter>
    </activity>
  </application>
</manifest>
