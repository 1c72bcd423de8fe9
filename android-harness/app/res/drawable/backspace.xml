<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp"
    android:height="24dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
  <path
      android:fillColor="#00000000"
      android:pathData="M8,5H22V19H8L2,12ZM11.5,9L17.5,15M17.5,9L11.5,15"
      android:strokeColor="@color/ink"
      android:strokeLineCap="round"
      android:strokeLineJoin="round"
      android:strokeWidth="1.7" />
</vector>
