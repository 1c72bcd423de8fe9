<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp"
    android:height="24dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
  <path
      android:fillColor="#00000000"
      android:pathData="M6,12a6,6 0 1 0 12,0a6,6 0 1 0 -12,0M12,2V6M12,18V22M3.3,7L6.8,9M17.2,15L20.7,17M3.3,17L6.8,15M17.2,9L20.7,7"
      android:strokeColor="@color/hint"
      android:strokeLineCap="round"
      android:strokeLineJoin="round"
      android:strokeWidth="3.6" />
</vector>
