import { formatMetric } from '@/server/model/analysis/metrics';
import { formatDuration, formatSize } from '@/server/model/units';

export const formatOf = (figure: string) =>
  figure === 'memory' ? formatSize : /^(?:duration|phase:)/.test(figure) ? formatDuration : formatMetric;
