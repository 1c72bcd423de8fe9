<?xml version="1.0" encoding="utf-8"?>
<selector xmlns:android="http://schemas.android.com/apk/res/android">
  <item android:state_pressed="true">
    <inset android:insetLeft="2.5dp" android:insetRight="2.5dp" android:insetTop="4dp" android:insetBottom="4dp">
      <shape><solid android:color="@color/pressed_key" /><corners android:radius="6dp" /></shape>
    </inset>
  </item>
  <item>
    <inset android:insetLeft="2.5dp" android:insetRight="2.5dp" android:insetTop="4dp" android:insetBottom="4dp">
      <shape><solid android:color="@color/special_key" /><corners android:radius="6dp" /></shape>
    </inset>
  </item>
</selector>
