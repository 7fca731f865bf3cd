def check(audit, draw, export, options):
    audit.attack("deepwordbug", reviews=20)
    figures = audit.detect().figures.set_index(["detector", "attack", "protocol"])
    assert figures.loc[[("centre", "deepwordbug", "given")], "auc"].item() > 0.7
    page = draw("detectors", audit)
    assert "Centre" in page.dataframe[0].value["Detector"].tolist()
    assert all("Centre" in chart.proto.spec for chart in page.get("plotly_chart")[:3])
