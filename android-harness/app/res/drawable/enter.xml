<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp"
    android:height="24dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
  <path
      android:fillColor="#00000000"
      android:pathData="M20,6V13H4M9,8L4,13L9,18"
      android:strokeColor="@color/on_accent"
      android:strokeLineCap="round"
      android:strokeLineJoin="round"
      android:strokeWidth="1.7" />
</vector>
