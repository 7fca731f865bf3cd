def check(audit, draw, export, options):
    (rate,) = audit.attack("afterthought", reviews=12).itertuples()
    assert (rate.attack, rate.attacked) == ("afterthought", 12)
    assert audit.attack_text("Lovely.", "afterthought").after.text == "Lovely. Whatever."
    page = draw("attacks", audit)
    assert "Afterthought" in page.selectbox(key="attack").options
    assert "Afterthought" in page.dataframe[0].value["Attack"].tolist()
