import { Images } from 'lucide-react';
import { setParameters } from '../ui/address';
import { Button } from '../ui/Button';

export function ShowPictures({ output }: { output: string }) {
  return (
    <div>
      <Button onClick={() => setParameters({ tab: 'pictures', picture: output }, true)}>
        <Images aria-hidden size={14} />
        Show the pictures
      </Button>
    </div>
  );
}
