<?xml version="1.0" encoding="utf-8"?>
<resources>
  <color name="board">#E8EBF0</color>
  <color name="key">#FFFFFF</color>
  <color name="special_key">#CDD3DD</color>
  <color name="pressed_key">#AEB7C6</color>
  <color name="ink">#1B1D21</color>
  <color name="hint">#5A6270</color>
  <color name="accent">#1F5FBF</color>
  <color name="on_accent">#FFFFFF</color>
  <bool name="light">true</bool>
  <dimen name="row">54dp</dimen>
  <dimen name="strip">44dp</dimen>
  <dimen name="letter">22dp</dimen>
  <dimen name="widest_keys">960dp</dimen>
  <dimen name="widest_pad">480dp</dimen>

  <style name="Base" parent="android:Theme.Material.Light.DarkActionBar">
    <item name="android:colorPrimary">@color/accent</item>
  </style>

  <style name="Screen" parent="Base">
    <item name="android:colorAccent">@color/accent</item>
  </style>

  <style name="Column">
    <item name="android:layout_width">match_parent</item>
    <item name="android:layout_height">wrap_content</item>
    <item name="android:orientation">vertical</item>
  </style>

  <style name="Body" parent="Column">
    <item name="android:layout_marginBottom">8dp</item>
    <item name="android:textColor">@color/ink</item>
    <item name="android:textSize">15sp</item>
  </style>

  <style name="Heading" parent="Body">
    <item name="android:layout_marginTop">20dp</item>
    <item name="android:textColor">@color/accent</item>
    <item name="android:textSize">18sp</item>
    <item name="android:textStyle">bold</item>
  </style>

  <style name="Action" parent="Column">
    <item name="android:textAllCaps">false</item>
  </style>

  <style name="Row" parent="Column">
    <item name="android:orientation">horizontal</item>
    <item name="android:paddingHorizontal">12dp</item>
  </style>

  <style name="Cell" parent="Action">
    <item name="android:layout_width">0dp</item>
    <item name="android:layout_weight">1</item>
  </style>

  <style name="PickerKey">
    <item name="android:layout_width">0dp</item>
    <item name="android:layout_height">match_parent</item>
    <item name="android:layout_weight">1.5</item>
    <item name="android:background">@drawable/picker_key</item>
    <item name="android:gravity">center</item>
    <item name="android:textColor">@color/ink</item>
    <item name="android:textSize">14dp</item>
  </style>
</resources>
