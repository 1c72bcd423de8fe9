<?xml version="1.0" encoding="utf-8"?>
<TextView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent"
    android:layout_height="@dimen/strip"
    android:gravity="center"
    android:includeFontPadding="false"
    android:textColor="@color/ink"
    android:textSize="27dp" />
