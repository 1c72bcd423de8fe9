<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="48dp"
    android:height="48dp"
    android:viewportWidth="48"
    android:viewportHeight="48">
  <path android:fillColor="#1F5FBF" android:pathData="M24,0a24,24 0,1 0,0 48a24,24 0,1 0,0 -48z" />
  <path
      android:fillColor="#FFFFFF"
      android:pathData="M11,15h7v7h-7zM20.5,15h7v7h-7zM30,15h7v7h-7zM14,26h20v7h-20z" />
</vector>
