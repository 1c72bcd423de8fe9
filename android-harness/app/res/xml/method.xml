<?xml version="1.0" encoding="utf-8"?>
<input-method xmlns:android="http://schemas.android.com/apk/res/android"
    android:settingsActivity="org.fedkey.app.SettingsActivity">
  <subtype
      android:imeSubtypeLocale="en_US"
      android:imeSubtypeMode="keyboard"
      android:isAsciiCapable="true"
      android:label="@string/language"
      android:languageTag="en" />
</input-method>
