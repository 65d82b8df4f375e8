format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/playground
      - file: book/tour
      - file: book/paths
      - file: book/lecturers
      - file: book/prove
  - caption: I. What a Transformer can approximate
    numbered: true
    chapters:
      - file: book/01-transformer
      - file: book/02-holder
      - file: book/03-cells
      - file: book/04-quantization
      - file: book/05-projection
      - file: book/06-boltzmann
      - file: book/07-context
      - file: book/08-value-map
      - file: book/09-approximation
      - file: book/10-bits
      - file: book/11-width
  - caption: II. What it cannot, and how fast it learns
    numbered: true
    chapters:
      - file: book/12-counting
      - file: book/13-lower-bound
      - file: book/14-three-errors
      - file: book/15-covering
      - file: book/16-rate
  - caption: III. Why it generalizes
    numbered: true
    chapters:
      - file: book/17-rademacher
      - file: book/18-lipschitz
      - file: book/19-heads
      - file: book/20-block
      - file: book/21-depth
      - file: book/22-bound
      - file: book/23-audit
  - caption: IV. Beyond the papers
    numbered: true
    chapters:
      - file: book/24-root-depth
      - file: book/25-gap-closed
      - file: book/26-every-input
      - file: book/27-two-layers
      - file: book/28-norm-bound
      - file: book/29-compression
  - caption: In closing
    chapters:
      - file: book/looking-back
  - caption: Reference
    chapters:
      - file: book/claims
      - file: book/map
      - file: book/kernel
      - file: book/earlier-work
      - file: book/notation
      - file: book/guide
      - file: book/api
      - file: book/why-a-pass
      - file: book/references
      - file: book/homework
      - file: book/downloads
