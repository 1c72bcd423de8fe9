<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp"
    android:height="24dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
  <path
      android:fillColor="#00000000"
      android:pathData="M3,12a9,9 0 1 0 18,0a9,9 0 1 0 -18,0M8,14.5Q12,18.5 16,14.5M9,9V10.2M15,9V10.2"
      android:strokeColor="@color/ink"
      android:strokeLineCap="round"
      android:strokeLineJoin="round"
      android:strokeWidth="1.7" />
</vector>
