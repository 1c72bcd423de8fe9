package org.fedkey.engine.device;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.fedkey.engine.Totp;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.graph.Session;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Stop;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.protocol.Counts;
import org.fedkey.engine.protocol.Invite;
import org.fedkey.engine.protocol.Plan;
import org.fedkey.engine.protocol.SecureDevice;
import org.fedkey.engine.protocol.Step;
import org.fedkey.engine.store.Store;
import org.fedkey.engine.typing.Keyboard;

/**
 * A Java device for tests/android/test_round.py: {@code Member FOLDER}. It reads {@code task.json}
 * there, enrols, takes part in two rounds, and writes down what a real device keeps to itself.
 */
public final class Member implements Progress {
  private final File folder;
  private final Json task;
  private final Stop stop = new Stop();

  private Member(File folder) throws IOException {
    this.folder = folder;
    task = Json.parse(Files.readAllBytes(new File(folder, "task.json").toPath()), "the task");
  }

  public static void main(String[] arguments) throws Exception {
    new Member(new File(arguments[0])).run();
  }

  private void run() throws Exception {
    Store store = new Store(folder, System::currentTimeMillis);
    store.add(Vectors.typed(task.get("messages").texts()));
    store.count(40, 10);
    Releases releases = new Releases(new File(folder, "releases"), Vectors.BASE);
    Phone phone =
        new Phone(enrol(), store, releases, this) {
          @Override
          Round round(Client client, Plan plan) {
            return recording(client, store, releases.bundle(), plan);
          }
        };
    try {
      assertEquals(1, (int) stop.govern(() -> joinOneRound(phone)));
    } catch (CancellationException e) {
      assertTrue(stop.isAsked());
      while (new Client(Membership.load(folder).server, null)
              .get("status")
              .get("tasks")
              .get("word")
              .get("round")
              .whole()
          < 2) {
        Stop.orSleep(0.5);
      }
    }
    assertEquals(1, joinOneRound(phone));
    assertEquals(0, store.forRound().shown);
    for (int tries = 0; releases.number() < 2 && tries < 60; tries++) {
      Stop.orSleep(0.5);
      phone.update();
    }
    Releases restarted = new Releases(new File(folder, "releases"), Vectors.BASE);
    Store empty = new Store(new File(folder, "empty"), System::currentTimeMillis);
    Keyboard keyboard = new Keyboard(empty, restarted.bundle());
    List<List<String>> strips = new ArrayList<>();
    task.get("probes").texts().forEach(probe -> strips.add(keyboard.suggest(probe).words));
    Json result =
        Json.object("release", restarted.number(), "strips", strips, "on", Session.runtime());
    Files.write(new File(folder, "result.json").toPath(), result.encode());
  }

  private static int joinOneRound(Phone phone) throws IOException {
    return phone.visit(new Timetable(), () -> System.nanoTime() / 1e9, 1);
  }

  private Membership enrol() throws Exception {
    String link = task.get("invite").text();
    Invite invite = new Invite(link);
    String name = folder.getName();
    String password = "correct horse battery";
    Invite misled = new Invite(link.replace(invite.server.pin, Bytes.hash(new byte[0])));
    Refused refused =
        assertThrows(Refused.class, () -> Membership.register(misled, name, password));
    assertTrue(
        refused.getMessage(), refused.getMessage().contains("not the one that the invite names"));
    Invite unpinned = new Invite(link.replace("pin=", "other="));
    assertThrows(Refused.class, () -> Membership.register(unpinned, name, password));
    String code = Totp.now(Membership.register(invite, name, password).secret);
    Membership.logIn(invite.server, name, password, code).save(folder);
    return Membership.load(folder);
  }

  private Round recording(Client client, Store store, Bundle bundle, Plan plan) {
    return new Round(client, store, bundle, plan) {
      @Override
      int[] train(Bundle model, List<String> text, SecureDevice secure, Counts counts)
          throws IOException {
        int[] update = super.train(model, text, secure, counts);
        ByteBuffer plain = ByteBuffer.allocate(update.length);
        Arrays.stream(update).forEach(bit -> plain.put((byte) bit));
        try {
          Files.write(new File(folder, "update." + plan.number).toPath(), plain.array());
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        return update;
      }
    };
  }

  @Override
  public void report(String news) {
    System.out.println(news);
  }

  /** A device that drops is stopped as Android would stop it, once it has shared its keys. */
  @Override
  public void begins(Plan plan, Step step) {
    if (task.get("drops").flag() && plan.number == 1 && step == Step.SUBMIT) {
      stop.ask();
    }
  }

  @Override
  public void tookRelease() {}
}
