<?xml version="1.0" encoding="utf-8"?>
<resources>
  <color name="board">#1B1D21</color>
  <color name="key">#3A3E46</color>
  <color name="special_key">#2A2D33</color>
  <color name="pressed_key">#5B616D</color>
  <color name="ink">#ECEEF2</color>
  <color name="hint">#A9B0BC</color>
  <color name="accent">#9CC2FF</color>
  <color name="on_accent">#0B2448</color>
  <bool name="light">false</bool>

  <style name="Base" parent="android:Theme.Material" />
</resources>
