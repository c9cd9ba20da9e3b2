import type { ComponentProps } from 'react';
import type { Picture } from '../data/picture';

// Below this, as in a digit of 28 × 28, the pixels are the data.
const maxPixelated = 100;

/** On white in both themes, since a plot with no background of its own is drawn for paper. */
export function PictureImage({ picture, className = '', ...rest }: { picture: Picture } & ComponentProps<'img'>) {
  const isPixelated = !picture.isVector && Math.max(picture.width, picture.height) <= maxPixelated;
  return (
    <img
      src={picture.src}
      className={`bg-white object-contain ${isPixelated ? '[image-rendering:pixelated]' : ''} ${className}`}
      {...rest}
    />
  );
}
