package org.fedkey.engine.protocol;

import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.bouncycastle.math.ec.rfc7748.X25519;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;

/** Key agreement, key derivation, sealed shares and the aggregator's signatures. */
public final class Keys {
  static final int BYTES = 32;

  private Keys() {}

  static String publicKey(byte[] secret) {
    byte[] key = new byte[BYTES];
    X25519.generatePublicKey(secret, 0, key, 0);
    return Bytes.hex(key);
  }

  static byte[] agree(byte[] secret, String peer) {
    byte[] agreed = new byte[BYTES];
    boolean sound = X25519.calculateAgreement(secret, 0, Bytes.unhex(peer), 0, agreed, 0);
    Malformed.unless(sound, "a public key is of low order");
    return agreed;
  }

  static String commit(byte[] seed) {
    return Bytes.hash(Bytes.join(Bytes.of("fedkey commitment"), seed));
  }

  static byte[] derive(byte[] secret, byte[] context, String purpose) {
    HKDFBytesGenerator hkdf = new HKDFBytesGenerator(new SHA256Digest());
    hkdf.init(new HKDFParameters(secret, context, Bytes.of("fedkey " + purpose)));
    byte[] key = new byte[BYTES];
    hkdf.generateBytes(key, 0, BYTES);
    return key;
  }

  static String seal(byte[] key, byte[] plain) {
    return Bytes.hex(gcm(Cipher.ENCRYPT_MODE, key, plain));
  }

  static byte[] unseal(byte[] key, String sealed) {
    return gcm(Cipher.DECRYPT_MODE, key, Bytes.unhex(sealed));
  }

  /** Returns a signed message's {@code kind} field, if the key that the invite names signed it. */
  public static Json verified(Json signed, String kind, String invitedBy) {
    Json signature = signed.with(kind, "signature").get("signature").with("key", "value");
    byte[] key = Bytes.unhex(signature.get("key").hex(BYTES));
    Malformed.unless(
        Bytes.hash(key).equals(invitedBy),
        "the " + kind + " is signed by another key than the invite names");
    byte[] message = Bytes.join(Bytes.of("fedkey " + kind), signed.get(kind).digest());
    byte[] value = Bytes.unhex(signature.get("value").hex(2 * BYTES));
    Malformed.unless(
        Ed25519.verify(value, 0, key, 0, message, 0, message.length),
        "the " + kind + "'s signature is false");
    return signed.get(kind);
  }

  /** Runs AES-GCM. Each key encrypts only one message, so the nonce can be fixed. */
  private static byte[] gcm(int mode, byte[] key, byte[] data) {
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, new byte[12]));
      return cipher.doFinal(data);
    } catch (AEADBadTagException e) {
      throw new Malformed("a share was altered, or sealed for another plan or roster");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
