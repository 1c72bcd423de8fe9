package org.fedkey.engine.device;

import static org.junit.Assert.assertEquals;

import org.fedkey.engine.Vectors;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.junit.Test;

/** A phone comes, stays and checks in as the Python engine does. */
public class TimetableTest {
  private static final double CLOSE = 1e-6;

  private final Json vectors = Vectors.json("timetable");

  @Test
  public void visitsAreTimedAsInPython() {
    for (Json story : vectors.get("stories").items()) {
      Timetable timetable = new Timetable();
      for (Json visit : story.items()) {
        double began = visit.get("began").number();
        double now = visit.get("now").number();
        assertEquals(visit.get("wait").number(), timetable.waitAt(began), CLOSE);
        if (!visit.get("meetings").isNull()) {
          timetable.hear(visit.get("meetings"), began);
        }
        timetable.work = visit.get("work").number();
        timetable = new Timetable(timetable.toNumbers());
        assertEquals(visit.get("stay").number(), timetable.stay(began, now), CLOSE);
        timetable.endVisit(began, now);
        assertEquals(visit.get("then").number(), timetable.waitAt(now), CLOSE);
      }
    }
  }

  @Test
  public void anAmountOfTextIsCoarsenedAsInPython() {
    for (Json amounts : vectors.get("amounts").items()) {
      assertEquals(amounts.wholes()[1], Offer.coarseAmount(amounts.wholes()[0], 650, 20));
    }
  }

  @Test
  public void aBodyHasTheSameDigestAsInPython() {
    assertEquals(vectors.get("digest").text(), Client.contentDigest(Bytes.of("an upload")));
  }
}
