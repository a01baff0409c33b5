import { quoted, type Rule } from '../rule';

export const unpinnedImage: Rule = {
  id: 'unpinned-image',
  title: 'Container image is not pinned',
  remedy: 'Add the digest of the image that you reviewed: name@sha256:…',
  checkServer({ unwrapped }, report) {
    for (const { image } of unwrapped.containers) {
      if (!image || /sha256:[0-9a-f]{64}$|^[$%]/.test(image.text)) continue;
      if (/:v?\d+\.\d[\w.-]*$/.test(image.text)) {
        report('info', image, `${quoted(image.text)} is pinned by a tag, which its publisher can move.`);
      } else report('low', image, `${quoted(image.text)} names no version or digest, so a pull can replace its code.`);
    }
  },
};
