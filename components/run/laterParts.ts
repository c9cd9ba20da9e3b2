/** All of a run's page that is not on its first screen, as one script. */
export { ChunkPanel } from '../chunk/ChunkPanel';
export { CostTab } from '../cost/CostTab';
export { CurvesTab } from '../curves/CurvesTab';
export { OutputsTab } from '../outputs/OutputsTab';
export { PicturesTab } from '../pictures/PicturesTab';
export { EventsTab } from './EventsTab';
export { TableTab } from './table/TableTab';
export { TreeTab } from './tree/TreeTab';
