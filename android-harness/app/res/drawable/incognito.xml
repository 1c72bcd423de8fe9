<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp"
    android:height="24dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
  <path
      android:fillColor="#00000000"
      android:pathData="M2,11H22M6,11L8,4H16L18,11M4,17a3,3 0 1 0 6,0a3,3 0 1 0 -6,0M14,17a3,3 0 1 0 6,0a3,3 0 1 0 -6,0M10,16.5H14"
      android:strokeColor="@color/hint"
      android:strokeLineCap="round"
      android:strokeLineJoin="round"
      android:strokeWidth="1.7" />
</vector>
