<?xml version="1.0" encoding="utf-8"?>
<merge xmlns:android="http://schemas.android.com/apk/res/android">
  <LinearLayout
      android:id="@+id/emoji_top"
      android:layout_width="match_parent"
      android:layout_height="@dimen/strip"
      android:baselineAligned="false" />

  <!-- The frame keeps the grid's half-hidden rows off the bars above and below it. -->
  <FrameLayout android:layout_width="match_parent" android:layout_height="0dp" android:layout_weight="1">
    <GridView
        android:id="@+id/emoji_grid"
        android:layout_width="match_parent"
        android:layout_height="match_parent"
        android:columnWidth="46dp"
        android:numColumns="auto_fit" />
    <TextView
        android:id="@+id/emoji_none"
        android:layout_width="match_parent"
        android:layout_height="match_parent"
        android:gravity="center"
        android:textColor="@color/hint" />
  </FrameLayout>

  <LinearLayout
      android:id="@+id/emoji_bottom"
      android:layout_width="match_parent"
      android:layout_height="@dimen/row"
      android:baselineAligned="false">
    <TextView style="@style/PickerKey" android:id="@+id/emoji_close" android:text="ABC" />
    <TextView style="@style/PickerKey" android:id="@+id/emoji_search" android:layout_weight="3" android:text="@string/search_emoji" />
    <TextView style="@style/PickerKey" android:id="@+id/emoji_space" android:layout_weight="4" android:text="@string/space" />
    <ImageView
        style="@style/PickerKey"
        android:id="@+id/emoji_backspace"
        android:contentDescription="@string/backspace"
        android:scaleType="center"
        android:src="@drawable/backspace" />
  </LinearLayout>
</merge>
