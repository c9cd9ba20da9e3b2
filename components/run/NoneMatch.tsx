import { Button } from '../ui/Button';
import { Placeholder } from '../ui/Placeholder';
import { clearFilter } from './address';

export function NoneMatch() {
  return (
    <div className="card">
      <Placeholder title="No chunk matches the filter now">
        <Button onClick={clearFilter}>Show every chunk</Button>
      </Placeholder>
    </div>
  );
}
