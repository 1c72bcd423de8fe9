<?xml version="1.0" encoding="utf-8"?>
<resources>
  <!-- The keys and the emoji picker -->
  <string name="shift_locked">Caps lock</string>
  <string name="incognito">Incognito: nothing is learnt</string>
  <string name="emoji">Emoji</string>
  <string name="all_emoji">All emoji</string>
  <string name="search_emoji">Search emoji</string>
  <string name="emoji_example">Type a name, such as “cat”</string>
  <string name="no_emoji">No emoji has that name</string>
  <string name="no_recent_emoji">The emoji that you pick will be here</string>
  <string-array name="emoji_categories">
    <item>Recent</item>
    <item>Smileys</item>
    <item>People</item>
    <item>Animals and nature</item>
    <item>Food and drink</item>
    <item>Travel and places</item>
    <item>Activities</item>
    <item>Objects</item>
    <item>Symbols</item>
    <item>Flags</item>
  </string-array>
</resources>
