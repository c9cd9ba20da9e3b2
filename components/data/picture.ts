/** Makes a job's picture safe to show. Its address is a data: URL, which unlike a blob: URL does not have our origin. */
import type { NoContent, PictureContent } from '@/server/model/run/contents';

export interface Picture {
  kind: 'picture';
  src: string;
  width: number;
  height: number;
  isVector: boolean;
}

const undrawable: NoContent = {
  kind: 'none',
  reason: 'damaged',
  why: 'The browser cannot draw it, so it is damaged or cut short. Check how the program writes and closes it.',
};

/**
 * As an image, an SVG runs no script and loads nothing. Opened in a tab of its own it would, so it is put as an image
 * inside an SVG of ours.
 */
function framed(src: string, width: number, height: number): string {
  const size = `width='${width}' height='${height}'`;
  return `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' ${size} viewBox='0 0 ${width} ${height}'><image ${size} href='${src}'/></svg>`;
}

export async function pictureOf({ type, data }: PictureContent): Promise<Picture | NoContent> {
  const image = new Image();
  const isDrawable = await new Promise<boolean>((resolve) => {
    image.onload = () => resolve(true);
    image.onerror = () => resolve(false);
    image.src = `data:${type};base64,${data}`;
  });
  if (!isDrawable) return undrawable;
  // An SVG need not have a size.
  const [width, height] = [image.naturalWidth || 640, image.naturalHeight || 480];
  const isVector = type === 'image/svg+xml';
  return { kind: 'picture', src: isVector ? framed(image.src, width, height) : image.src, width, height, isVector };
}
