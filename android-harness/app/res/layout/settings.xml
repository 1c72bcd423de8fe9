<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent"
    android:layout_height="match_parent">

  <LinearLayout style="@style/Column" android:paddingHorizontal="16dp" android:paddingBottom="16dp">
    <TextView style="@style/Heading" android:text="@string/typing_heading" />
    <LinearLayout style="@style/Column" android:id="@+id/typing_options" />
    <Button style="@style/Action" android:id="@+id/own_words" android:text="@string/words_title" />

    <TextView style="@style/Heading" android:text="@string/keys_heading" />
    <LinearLayout style="@style/Column" android:id="@+id/key_options" />
    <TextView style="@style/Body" android:id="@+id/height_label" android:layout_marginTop="12dp" android:labelFor="@+id/height" />
    <SeekBar style="@style/Column" android:id="@id/height" android:layout_height="48dp" />
    <Button style="@style/Action" android:id="@+id/open_setup" android:text="@string/open_setup" />
  </LinearLayout>
</ScrollView>
