declare module 'seek-bzip' {
  const bzip2: {
    Stream: new () => object;
    decode(input: { readByte(): number }, output: { writeByte(byte: number): void }): void;
  };
  export default bzip2;
}
