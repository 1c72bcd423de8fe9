<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent"
    android:layout_height="match_parent">

  <LinearLayout style="@style/Column" android:padding="16dp">
    <TextView style="@style/Body" android:id="@+id/server" android:textStyle="bold" />

    <LinearLayout style="@style/Column" android:id="@+id/consent" android:visibility="gone">
      <TextView style="@style/Heading" android:text="@string/never_heading" />
      <TextView style="@style/Body" android:id="@+id/never" />
      <TextView style="@style/Heading" android:text="@string/learns_heading" />
      <TextView style="@style/Body" android:text="@string/learns" />
      <TextView style="@style/Heading" android:text="@string/trust_heading" />
      <TextView style="@style/Body" android:text="@string/trust" />
      <TextView style="@style/Body" android:text="@string/when" />
      <Button style="@style/Action" android:id="@+id/agree" android:filterTouchesWhenObscured="true" android:text="@string/agree" />
    </LinearLayout>

    <LinearLayout style="@style/Column" android:id="@+id/account" android:visibility="gone">
      <EditText
          style="@style/Body"
          android:id="@+id/account_name"
          android:autofillHints="username"
          android:hint="@string/account_name"
          android:inputType="textEmailAddress" />
      <EditText
          style="@style/Body"
          android:id="@+id/password"
          android:autofillHints="password"
          android:hint="@string/password"
          android:inputType="textPassword"
          android:saveEnabled="false" />
    </LinearLayout>

    <LinearLayout style="@style/Column" android:id="@+id/choice" android:visibility="gone">
      <Button style="@style/Action" android:id="@+id/register" android:text="@string/register" />
      <Button style="@style/Action" android:id="@+id/have_account" android:text="@string/have_account" />
    </LinearLayout>

    <LinearLayout style="@style/Column" android:id="@+id/authenticator" android:visibility="gone">
      <TextView style="@style/Body" android:id="@+id/secrets" android:saveEnabled="false" android:textIsSelectable="true" />
      <Button style="@style/Action" android:id="@+id/open_authenticator" android:text="@string/open_authenticator" />
    </LinearLayout>

    <LinearLayout style="@style/Column" android:id="@+id/login" android:visibility="gone">
      <EditText
          style="@style/Body"
          android:id="@+id/code"
          android:hint="@string/code"
          android:importantForAutofill="no"
          android:inputType="textVisiblePassword"
          android:saveEnabled="false" />
      <Button style="@style/Action" android:id="@+id/log_in" android:text="@string/log_in" />
    </LinearLayout>

    <TextView style="@style/Body" android:id="@+id/answer" android:accessibilityLiveRegion="polite" android:textStyle="bold" />
  </LinearLayout>
</ScrollView>
