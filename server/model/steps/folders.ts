/** The one name in a run's folder that is not the user's. */
export const ownFolder = '_chunkwatch';

const stepsFolder = `/${ownFolder}/steps/`;

/** A step has a folder of its own for its arrays and outputs, within the one that all steps share. */
export const stepFolder = (whole: string, step: string) => (step === '' ? whole : `${whole}${stepsFolder}${step}`);

/** Where the uploads lie. */
export const wholeFolderOf = (folder: string) => folder.replace(new RegExp(`${stepsFolder}[^/]+$`), '');
