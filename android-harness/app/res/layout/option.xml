<?xml version="1.0" encoding="utf-8"?>
<Switch xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Body"
    android:layout_marginBottom="0dp"
    android:minHeight="48dp" />
