package org.fedkey.app.keys;

import java.util.ArrayList;
import java.util.List;
import org.fedkey.app.field.FieldKind;
import org.fedkey.app.keys.Key.Role;

/** One page of keys, arranged for a language and a kind of field. */
final class Layout {
  enum Page {
    LETTERS,
    DIGITS,
    SYMBOLS,
    NUMBER_PAD
  }

  private static final float MIN_SIDE_KEY = 1.25f; // the least width of shift and backspace
  private static final String NUMBER_ROW = "1234567890";
  private static final String[] DIGITS = {NUMBER_ROW, "@#$_&-+()/", "*\"':;!?"};
  private static final String[] SYMBOLS = {"~`|•€£¥^°=", "%\\<>[]{}×÷", "©®™§¿¡…"};

  /** Each string is a sign, followed by what a long press on it offers. */
  private static final String[] RELATED_SIGNS = {
    "1½⅓¼¹", "2²⅔", "3³¾", "0°", "$€£¥₹¢", "-–—·", "+±", "([{<", ")]}>", "/\\%", "*†★", "\"“”„«»",
    "'‘’‚", "!¡", "?¿", "%‰", "=≠≈", "<≤", ">≥"
  };

  final Page page;
  final List<Key> keys = new ArrayList<>();
  float columns = 10;
  int rows;

  // Where the decoder's coordinates begin, on the page of letters.
  float firstColumn;
  int firstLetterRow;

  private final FieldKind field;
  private float edge; // where the next key begins

  Layout(Page page, FieldKind field, Alphabet alphabet, boolean numberRow) {
    this.page = page;
    this.field = field;
    if (page == Page.NUMBER_PAD) {
      addNumberPad();
      return;
    }
    if (page == Page.LETTERS) {
      addLetters(alphabet, numberRow);
    } else {
      addSigns(page == Page.DIGITS ? DIGITS : SYMBOLS);
    }
    addBottomRow();
  }

  private void addLetters(Alphabet alphabet, boolean numberRow) {
    int last = alphabet.rows.size() - 1;
    firstColumn = Math.max(0, MIN_SIDE_KEY - alphabet.indents.get(last));
    columns = 0;
    for (int n = 0; n <= last; n++) {
      float end = firstColumn + alphabet.indents.get(n) + alphabet.rows.get(n).length();
      columns = Math.max(columns, n == last ? end + MIN_SIDE_KEY : end);
    }
    if (numberRow) {
      addSignsOf(NUMBER_ROW, columns / NUMBER_ROW.length());
      endRow();
    }
    firstLetterRow = rows;
    for (int n = 0; n <= last; n++) {
      float indent = firstColumn + alphabet.indents.get(n);
      if (n == last) {
        add(new Key(Role.SHIFT, ""), indent);
      }
      edge = indent;
      // A letter holds the sign that is in its place on the page of digits.
      String signs = n == last ? DIGITS[2] : n == last - 1 ? DIGITS[1] : n == 0 ? DIGITS[0] : "";
      addLetterRow(alphabet, alphabet.rows.get(n), n == 0 && numberRow ? SYMBOLS[0] : signs);
      if (n == last) {
        add(new Key(Role.BACKSPACE, ""), columns - edge);
      }
      endRow();
    }
  }

  private void addLetterRow(Alphabet alphabet, String letters, String signs) {
    for (int n = 0; n < letters.length(); n++) {
      Key key = new Key(Role.LETTER, letters.substring(n, n + 1));
      if (n < signs.length()) {
        key.hinting(signs.substring(n, n + 1));
      }
      key.alternatives.addAll(alphabet.accentsOf(key.text));
      add(key, 1);
    }
  }

  private void addSigns(String[] signs) {
    addSignsOf(signs[0], 1);
    endRow();
    addSignsOf(signs[1], 1);
    endRow();
    add(page == Page.DIGITS ? turn("=\\<", Page.SYMBOLS) : turn("?123", Page.DIGITS), 1.5f);
    addSignsOf(signs[2], 1);
    add(new Key(Role.BACKSPACE, ""), 1.5f);
    endRow();
  }

  private void addSignsOf(String signs, float width) {
    for (char sign : signs.toCharArray()) {
      Key key = sign(String.valueOf(sign));
      for (String related : RELATED_SIGNS) {
        for (int n = 1; related.charAt(0) == sign && n < related.length(); n++) {
          key.alternatives.add(related.substring(n, n + 1));
        }
      }
      add(key, width);
    }
  }

  private void addBottomRow() {
    float unit = columns / 10;
    boolean forAddress = field.isEmail() || field.isLink();
    add(page == Page.LETTERS ? turn("?123", Page.DIGITS) : turn("ABC", Page.LETTERS), 1.5f * unit);
    Key mark = sign(field.isEmail() ? "@" : field.isLink() ? "/" : ",").shaded();
    mark.holdsSettings = true;
    add(mark, unit);
    if (!forAddress && !field.isPassword()) {
      add(new Key(Role.EMOJI, ""), unit);
    }
    add(new Key(Role.SPACE, ""), (forAddress ? 6 : 7.5f) * unit - edge);
    if (forAddress) {
      add(sign(".com").offering(".org .net .edu .gov").shaded(), 1.5f * unit);
    }
    add(sign(".").offering(forAddress ? "- _ : +" : "? ! ' \" - : ; …").shaded(), unit);
    add(new Key(Role.ENTER, ""), 1.5f * unit);
    endRow();
  }

  private void addNumberPad() {
    columns = 4;
    boolean phone = field.isPhone();
    Key[] side = {
      (phone ? sign("+").hinting("- ( ) . , ; /") : sign("-").hinting("+ % / :")).shaded(),
      new Key(Role.SPACE, "␣").shaded(),
      new Key(Role.BACKSPACE, "")
    };
    for (int row = 0; row < side.length; row++) {
      for (int n = 1; n <= 3; n++) {
        add(sign(String.valueOf(3 * row + n)), 1);
      }
      add(side[row], 1);
      endRow();
    }
    add((phone ? sign("*") : field.isDate() ? sign("/").hinting(".") : sign(",")).shaded(), 1);
    add(phone ? sign("0").hinting("+") : sign("0"), 1);
    add((phone ? sign("#") : field.isDate() ? sign(":").hinting("am pm") : sign(".")).shaded(), 1);
    add(new Key(Role.ENTER, ""), 1);
    endRow();
  }

  private static Key sign(String text) {
    return new Key(Role.SIGN, text);
  }

  private static Key turn(String label, Page target) {
    Key key = new Key(Role.PAGE, label);
    key.target = target;
    return key;
  }

  private void add(Key key, float width) {
    key.row = rows;
    key.left = edge;
    edge += width;
    key.right = edge;
    keys.add(key);
  }

  private void endRow() {
    rows++;
    edge = 0;
  }
}
