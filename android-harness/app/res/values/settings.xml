<?xml version="1.0" encoding="utf-8"?>
<resources>
  <string name="settings_title">Settings</string>
  <string name="typing_heading">Typing</string>
  <string name="option_autocorrect">Autocorrect, and expand shortcuts</string>
  <string name="option_emoji">Suggest emoji</string>
  <string name="option_glide">Glide typing</string>
  <string name="option_incognito">Incognito: learn nothing that I type</string>
  <string name="keys_heading">Keys</string>
  <string name="option_number_row">Number row</string>
  <string name="option_preview">Show each key as it is pressed</string>
  <string name="option_vibration">Vibrate</string>
  <string name="option_sound">Play a sound</string>
  <string name="height">Height: %d%%</string>
  <string name="open_setup">Set-up, and what it has learnt</string>

  <string name="words_title">Own words and shortcuts</string>
  <string name="phrase_hint">Word or phrase</string>
  <string name="shortcut_hint">Shortcut (optional)</string>
  <string name="add_entry">Add</string>
  <string name="import_entries">Import</string>
  <string name="export_entries">Export</string>
  <string name="no_entries">A word that you add is offered, and is never corrected. A shortcut, such as “omw”, turns into its phrase as you type.</string>
  <string name="entries_hint">Tap an entry to remove it.</string>
  <string name="remove">Remove</string>
  <string name="remove_question">Remove “%s”?</string>
  <string name="exported">Entries exported: %d.</string>
  <string name="imported">Entries imported: %d.</string>
  <string name="skipped">Lines left out, as they are neither a single word nor a shortcut with its phrase: %1$d. The first is line %2$d.</string>
  <string name="no_file_app">this phone has no app for choosing a file</string>
</resources>
