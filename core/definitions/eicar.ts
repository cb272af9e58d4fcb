/** The harmless anti-virus test file. Stored backwards, or a virus scanner would quarantine this package. */
export function eicar(): Buffer {
  return Buffer.from('*H+H$!ELIF-TSET-SURIVITNA-DRADNATS-RACIE$}7)CC7)^P(45XZP\\4[PA@%P!O5X').reverse();
}

export const EICAR_SIGNATURE_NAME = 'Eicar-Test-Signature';

/** A signature file that matches that file, whole, by its MD5 and size. */
export const EICAR_SIGNATURE_FILE = {
  name: 'scangate-eicar.hdb',
  content: `44d88612fea8a8f36de82e1278abb02f:68:${EICAR_SIGNATURE_NAME}\n`,
};
