<?xml version="1.0" encoding="utf-8"?>
<resources>
  <string name="next_meeting">The next meeting of the phones is in %d min.</string>
  <string name="outdated">Not training: %s. The keyboard keeps working.</string>
</resources>
