<?xml version="1.0" encoding="utf-8"?>
<resources>
  <dimen name="row">38dp</dimen>
  <dimen name="strip">36dp</dimen>
</resources>
