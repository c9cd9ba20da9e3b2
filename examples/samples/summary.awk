# One row for each sample, and one for all of them. Each line of the input names a sample's counts.tsv.
function row(name, reads, bases, gc) {
  printf "%s\t%d\t%.1f\t%.1f\n", name, reads, reads ? bases / reads : 0, bases ? 100 * gc / bases : 0
}

BEGIN { FS = "\t"; print "sample\treads\tmean_length\tgc_percent" }
{
  file = $0
  getline header <file
  getline <file
  close(file)
  row($1, $2, $3, $4)
  reads += $2; bases += $3; gc += $4
}
END { row("all", reads, bases, gc) }
