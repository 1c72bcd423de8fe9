<?xml version="1.0" encoding="utf-8"?>
<resources>
  <dimen name="row">66dp</dimen>
  <dimen name="strip">50dp</dimen>
  <dimen name="letter">26dp</dimen>
</resources>
