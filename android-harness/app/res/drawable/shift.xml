<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp"
    android:height="24dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
  <path
      android:fillColor="#00000000"
      android:pathData="M12,4L3.5,13H8.5V19H15.5V13H20.5Z"
      android:strokeColor="@color/ink"
      android:strokeLineCap="round"
      android:strokeLineJoin="round"
      android:strokeWidth="1.7" />
</vector>
