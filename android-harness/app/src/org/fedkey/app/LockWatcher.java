package org.fedkey.app;

import android.app.KeyguardManager;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.os.PowerManager;

/** Tells whether the phone is locked, and calls back when that may have changed. */
final class LockWatcher extends BroadcastReceiver {
  private final Context context;
  private final Runnable changed;

  LockWatcher(Context context, Runnable changed) {
    this.context = context;
    this.changed = changed;
  }

  void start() {
    IntentFilter events = new IntentFilter(Intent.ACTION_SCREEN_OFF);
    events.addAction(Intent.ACTION_SCREEN_ON);
    events.addAction(Intent.ACTION_USER_PRESENT);
    context.registerReceiver(this, events);
  }

  void stop() {
    context.unregisterReceiver(this);
  }

  /** A dark screen counts as locked, because the lock follows it with no broadcast of its own. */
  boolean isLocked() {
    KeyguardManager keyguard = context.getSystemService(KeyguardManager.class);
    return keyguard.isKeyguardLocked()
        || keyguard.isDeviceLocked()
        || !context.getSystemService(PowerManager.class).isInteractive();
  }

  @Override
  public void onReceive(Context from, Intent event) {
    changed.run();
  }
}
