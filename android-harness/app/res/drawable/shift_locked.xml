<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp"
    android:height="24dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
  <path
      android:fillColor="@color/accent"
      android:pathData="M12,2.5L3.5,11.5H8.5V17H15.5V11.5H20.5ZM8.5,21H15.5"
      android:strokeColor="@color/accent"
      android:strokeLineCap="round"
      android:strokeLineJoin="round"
      android:strokeWidth="1.7" />
</vector>
