package org.fedkey.app;

import android.content.Context;
import android.text.InputType;
import android.view.inputmethod.EditorInfo;

/** The kind of text field that a program has asked for. */
final class FieldKind {
  private final EditorInfo info;
  private final int type;
  private final int variation;

  FieldKind(EditorInfo info) {
    this.info = info;
    type = info.inputType & InputType.TYPE_MASK_CLASS;
    variation = info.inputType & InputType.TYPE_MASK_VARIATION;
  }

  /** Returns whether the field is a password, or asks for no personalised learning. */
  boolean isPrivate() {
    return (info.imeOptions & EditorInfo.IME_FLAG_NO_PERSONALIZED_LEARNING) != 0
        || type == InputType.TYPE_CLASS_NUMBER
            && variation == InputType.TYPE_NUMBER_VARIATION_PASSWORD
        || isText(InputType.TYPE_TEXT_VARIATION_PASSWORD)
        || isText(InputType.TYPE_TEXT_VARIATION_VISIBLE_PASSWORD)
        || isText(InputType.TYPE_TEXT_VARIATION_WEB_PASSWORD);
  }

  /** Returns whether the field is for ordinary text. The keyboard reads no other field. */
  boolean isProse() {
    return type == InputType.TYPE_CLASS_TEXT
        && !isPrivate()
        && !isAddress()
        && !isText(InputType.TYPE_TEXT_VARIATION_URI)
        && (info.inputType & InputType.TYPE_TEXT_FLAG_NO_SUGGESTIONS) == 0;
  }

  /**
   * Returns whether the field's text may be learnt. Names, addresses and list filters are not, as
   * they show whom a person knows and not how they write.
   */
  boolean isLearnt() {
    return isProse() && !isName() && !isText(InputType.TYPE_TEXT_VARIATION_FILTER);
  }

  /** Returns whether the field is for a name, where an unknown word is not a typo. */
  boolean isName() {
    return isText(InputType.TYPE_TEXT_VARIATION_PERSON_NAME)
        || isText(InputType.TYPE_TEXT_VARIATION_PHONETIC)
        || isText(InputType.TYPE_TEXT_VARIATION_POSTAL_ADDRESS);
  }

  boolean isNumeric() {
    return type != InputType.TYPE_CLASS_TEXT && type != InputType.TYPE_NULL;
  }

  /** Returns the character of the key to the left of the space bar. */
  String mark() {
    return isAddress() ? "@" : isText(InputType.TYPE_TEXT_VARIATION_URI) ? "/" : ",";
  }

  boolean isMultiline() {
    return (info.inputType & InputType.TYPE_TEXT_FLAG_MULTI_LINE) != 0;
  }

  boolean hasAction() {
    return (info.imeOptions & EditorInfo.IME_FLAG_NO_ENTER_ACTION) == 0
        && (info.actionLabel != null || actionName() != 0);
  }

  int action() {
    boolean own = info.actionLabel != null && info.actionId != 0;
    return own ? info.actionId : info.imeOptions & EditorInfo.IME_MASK_ACTION;
  }

  /** Returns the label of the action key, or null for a plain Enter key. */
  CharSequence actionLabel(Context context) {
    if (!hasAction()) {
      return null;
    }
    return info.actionLabel != null ? info.actionLabel : context.getString(actionName());
  }

  private int actionName() {
    switch (info.imeOptions & EditorInfo.IME_MASK_ACTION) {
      case EditorInfo.IME_ACTION_GO:
        return R.string.go;
      case EditorInfo.IME_ACTION_SEARCH:
        return R.string.search;
      case EditorInfo.IME_ACTION_SEND:
        return R.string.send;
      case EditorInfo.IME_ACTION_NEXT:
        return R.string.next;
      case EditorInfo.IME_ACTION_PREVIOUS:
        return R.string.previous;
      case EditorInfo.IME_ACTION_DONE:
        return R.string.done;
      default:
        return 0;
    }
  }

  private boolean isAddress() {
    return isText(InputType.TYPE_TEXT_VARIATION_EMAIL_ADDRESS)
        || isText(InputType.TYPE_TEXT_VARIATION_WEB_EMAIL_ADDRESS);
  }

  private boolean isText(int ofVariation) {
    return type == InputType.TYPE_CLASS_TEXT && variation == ofVariation;
  }
}
