"""Each kernel of the build runs this first, so that a picture's output also holds its PDF.

The PDFs are then drawn in parallel, and kept in the cache with the other outputs.
"""


def _offer_pdfs() -> None:
    # Nothing but this function may enter the notebook's names, and it leaves again.
    import re
    from typing import Any

    from IPython.core.getipython import get_ipython

    def skip_font_rules() -> None:
        """Text is set before its font is embedded. Subsetting the rules took most of the time."""
        from fontTools.subset import Options

        rules = {"GDEF", "GPOS", "GSUB", "MATH"}
        Options._drop_tables_default = sorted(rules.union(Options._drop_tables_default))

    def of_picture(picture: Any) -> bytes:
        skip_font_rules()
        return bytes(picture.as_file("pdf"))

    def of_figure(figure: Any) -> bytes:
        from lemmabook.pages.saving import encode

        skip_font_rules()
        return encode(figure, "pdf")

    def of_chart(owner: Any) -> bytes | None:
        """A finding has a chart only if it has a counterexample."""
        import vl_convert

        from lemmaformer.pictures.chart import MIME_TYPE

        if not (spec := owner._repr_mimebundle_().get(MIME_TYPE)):
            return None
        svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
        # Unseen marks that wait for a pointer would be most of the file.
        return bytes(vl_convert.svg_to_pdf(re.sub(r'<\w+ [^<>]* opacity="0"[^<>]*/>', "", svg)))

    shell: Any = get_ipython()
    offer = shell.display_formatter.formatters["application/pdf"].for_type_by_name
    offer("lemmabook.pages.explorer", "Picture", of_picture)
    offer("lemmaformer.auditing.plot", "AuditFigure", of_figure)
    offer("lemmaformer.pictures.chart", "Chart", of_chart)
    offer("lemmaformer.proving.findings", "Finding", of_chart)


_offer_pdfs()
del _offer_pdfs
