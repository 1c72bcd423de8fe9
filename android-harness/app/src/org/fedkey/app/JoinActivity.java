package org.fedkey.app;

import android.content.ActivityNotFoundException;
import android.content.Intent;
import android.net.Uri;
import android.os.Bundle;
import android.view.WindowManager;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.fedkey.engine.Constants;
import org.fedkey.engine.device.Membership;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.protocol.Invite;
import org.fedkey.engine.protocol.Server;

/**
 * The screen that joins an aggregator from an invite. It asks for consent, creates an account, sets
 * up an authenticator and takes its first code. Without an invite, it lets a member log in again.
 * Any program can open this screen, so nothing is sent until the person agrees.
 */
public final class JoinActivity extends Screen {
  private Invite invite;
  private Server server;
  private boolean busy;

  @Override
  protected void onCreate(Bundle state) {
    super.onCreate(state);
    // This keeps the authenticator's secret out of screenshots, recordings and the recent apps.
    getWindow().addFlags(WindowManager.LayoutParams.FLAG_SECURE);
    setContentView(R.layout.join);
    Membership member = app().training.membership;
    String link = getIntent().getDataString();
    try {
      invite = link == null && member != null ? null : new Invite(link == null ? "" : link);
    } catch (Malformed e) {
      refuse(e);
      return;
    }
    server = invite == null ? member.server : invite.server;
    if (member != null && !member.server.isSameAs(server)) {
      write(R.id.answer, getString(R.string.already_joined, member.server.origin));
      return;
    }
    write(R.id.server, getString(R.string.server, server.origin));
    write(R.id.never, getString(R.string.never, Constants.Neighbours.MIN_SURVIVORS));
    write(R.id.account_name, member == null ? "" : member.name);
    onClick(R.id.agree, () -> showOnly(R.id.account, R.id.choice));
    onClick(R.id.have_account, () -> showOnly(R.id.account, R.id.login));
    onClick(R.id.register, this::register);
    onClick(R.id.log_in, this::logIn);
    if (invite == null) {
      showOnly(R.id.account, R.id.login);
    } else {
      showOnly(R.id.consent);
    }
  }

  private void register() {
    String name = read(R.id.account_name);
    String password = read(R.id.password);
    ask(() -> Membership.register(invite, name, password), this::showAuthenticator);
  }

  private void showAuthenticator(Membership.Authenticator issued) {
    showOnly(R.id.authenticator, R.id.login);
    String codes = String.join("\n", issued.recoveryCodes);
    write(R.id.secrets, getString(R.string.authenticator, issued.secret, codes));
    onClick(
        R.id.open_authenticator,
        () -> {
          try {
            startActivity(new Intent(Intent.ACTION_VIEW, Uri.parse(issued.uri)));
          } catch (ActivityNotFoundException e) {
            write(R.id.answer, getString(R.string.no_authenticator));
          }
        });
  }

  private void logIn() {
    String name = read(R.id.account_name);
    String password = read(R.id.password);
    String code = read(R.id.code);
    ask(() -> Membership.logIn(server, name, password, code), this::join);
  }

  private void join(Membership membership) {
    try {
      app().training.join(membership);
      startActivity(new Intent(this, SetupActivity.class).addFlags(Intent.FLAG_ACTIVITY_CLEAR_TOP));
      finish();
    } catch (IOException e) {
      refuse(e);
    }
  }

  private <T> void ask(Request<T> request, Consumer<T> then) {
    if (!busy) {
      busy = true;
      write(R.id.answer, getString(R.string.working));
      send(
          request,
          answer -> {
            busy = false;
            write(R.id.answer, "");
            then.accept(answer);
          },
          this::refuse);
    }
  }

  private void refuse(Exception failure) {
    busy = false;
    write(R.id.answer, getString(R.string.refused, App.reason(failure)));
  }

  private void showOnly(Integer... parts) {
    for (int id :
        new int[] {R.id.consent, R.id.account, R.id.choice, R.id.authenticator, R.id.login}) {
      show(id, Arrays.asList(parts).contains(id));
    }
  }
}
