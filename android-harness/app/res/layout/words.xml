<?xml version="1.0" encoding="utf-8"?>
<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent"
    android:layout_height="match_parent">

  <LinearLayout style="@style/Column" android:layout_height="match_parent" android:paddingTop="8dp">
    <LinearLayout style="@style/Row">
      <EditText
          style="@style/Cell"
          android:id="@+id/phrase"
          android:hint="@string/phrase_hint"
          android:importantForAutofill="no"
          android:inputType="textNoSuggestions" />
      <EditText
          style="@style/Cell"
          android:id="@+id/shortcut"
          android:hint="@string/shortcut_hint"
          android:importantForAutofill="no"
          android:inputType="textNoSuggestions" />
    </LinearLayout>
    <LinearLayout style="@style/Row">
      <Button style="@style/Cell" android:id="@+id/add_entry" android:text="@string/add_entry" />
      <Button style="@style/Cell" android:id="@+id/import_entries" android:text="@string/import_entries" />
      <Button style="@style/Cell" android:id="@+id/export_entries" android:text="@string/export_entries" />
    </LinearLayout>
    <TextView
        style="@style/Body"
        android:id="@+id/words_state"
        android:accessibilityLiveRegion="polite"
        android:paddingHorizontal="16dp"
        android:paddingTop="8dp" />
    <ListView android:id="@+id/entries" android:layout_width="match_parent" android:layout_height="match_parent" />
  </LinearLayout>
</FrameLayout>
