import { constants, existsSync } from 'node:fs';
import { messageOf } from '../base/errors';
import { mayAccess } from '../base/files';
import { storePath } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import { shown } from '../launch/secrets';
import { maskEarlierData } from '../reconcile/earlier-data';
import type { Context } from './context';
import { printError } from './output';

/** Never throws: what could not be masked is tried again by the next command. */
export async function maskEarlierDataOnce({ machine, store, approvers }: Context): Promise<void> {
  if (existsSync(store.maskedFile) || !mayAccess(storePath(machine), constants.W_OK)) return;
  try {
    await maskEarlierData(store, [approvers.identity]);
    writePrivateFile(store.maskedFile, '');
  } catch (error) {
    printError(`warning: values that an earlier version stored are not all masked yet: ${shown(messageOf(error))}`);
  }
}
