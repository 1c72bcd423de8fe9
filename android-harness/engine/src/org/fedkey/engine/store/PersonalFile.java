package org.fedkey.engine.store;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.fedkey.engine.io.Bytes;

/** The store's file of the personal model, which never outlasts the text that it came from. */
final class PersonalFile {
  Personal model = Personal.NONE;
  boolean wasDamaged;

  /** Changes whenever text is erased, so that a model that was being trained on it is not kept. */
  int generation;

  private final File file;

  PersonalFile(File folder) throws IOException {
    file = new File(folder, "personal");
    Bytes.deleteCopy(file);
    Personal stored = file.exists() ? Personal.decode(Disk.readOrEmpty(file)) : Personal.NONE;
    if (stored == null) {
      delete();
      wasDamaged = true;
    } else {
      model = stored;
    }
  }

  void save(Personal trained) throws IOException {
    Disk.replace(file, trained.encode());
    model = trained;
    wasDamaged = false;
  }

  /** Deletes the model if it has learnt from text that is older than this date. */
  void expire(long oldest) throws IOException {
    if (model != Personal.NONE && model.since < oldest) {
      delete();
    }
  }

  /** Deletes the model, which needs no free space. */
  void delete() throws IOException {
    generation++;
    model = Personal.NONE;
    wasDamaged = false;
    Files.deleteIfExists(file.toPath());
  }
}
