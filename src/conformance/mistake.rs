//! The mistakes behind a wrong preimage, and what to do about each.

use crate::verdict::{Family, named_enum};

named_enum! {
    pub enum Mistake {
        NoOutput = "no-output",
        HashNotPreimage = "hash-not-preimage",
        NotJson = "not-json",
        NotUtf8 = "not-utf8",
        PythonRepr = "python-repr",
        JsonInString = "json-in-string",
        UnquotedString = "unquoted-string",
        EncodedTwice = "encoded-twice",
        TrailingNewline = "trailing-newline",
        EscapedNonAscii = "escaped-non-ascii",
        EscapedHtml = "escaped-html",
        EscapeSpelling = "escape-spelling",
        Spaces = "spaces",
        NumberSpelling = "number-spelling",
        LargeInteger = "large-integer",
        TimeSpelling = "time-spelling",
        UnsortedKeys = "unsorted-keys",
        SortedKeys = "sorted-keys",
        CodePointOrder = "code-point-order",
        IntegerKeyOrder = "integer-key-order",
        KeyOrder = "key-order",
        ArrayOrder = "array-order",
        CheckSpelling = "check-spelling",
        SignatureIncluded = "signature-included",
        WholeReceipt = "whole-receipt",
        UnsignedMember = "unsigned-member",
        NullsDropped = "nulls-dropped",
        NullsKept = "nulls-kept",
        EmptyMemberIncluded = "empty-member-included",
        DuplicatesDropped = "duplicates-dropped",
        InnerDigest = "inner-digest",
        UnicodeForm = "unicode-form",
        MemberSet = "member-set",
        Value = "value",
    }
}

impl Mistake {
    /// `family` is nothing for a plain value.
    pub fn advice(self, family: Option<Family>) -> &'static str {
        let is_work = family == Some(Family::Work);
        let is_stringified = matches!(family, Some(Family::Evidence | Family::Ledger));
        match self {
            Self::NoOutput => "nothing was written: write the preimage to standard output",
            Self::HashNotPreimage => "this is a hash: write the text that is hashed",
            Self::NotJson => "the output is not one JSON value in UTF-8, without a byte-order mark",
            Self::NotUtf8 => {
                "the text is in another encoding, such as cp1252 or UTF-16: hash its UTF-8 bytes"
            }
            Self::PythonRepr => "this is Python's str() of the value: write it with json.dumps",
            Self::JsonInString => {
                "the input is a string that holds JSON, and this is the value inside: if that is \
                    what you mean, take it out of the input with `jq -r .`"
            }
            Self::UnicodeForm => {
                "letters that look alike are composed in one text and decomposed in the other \
                    (NFC and NFD): do not normalise"
            }
            Self::UnsignedMember => {
                "the format signs only some members, and this is none of them: write only \
                    those that `agent-receipt explain` shows"
            }
            Self::UnquotedString => "the string is bare: write it as JSON, in quotes and escaped",
            Self::EncodedTwice => "the JSON is written again as a string: serialise it once",
            Self::TrailingNewline => {
                "a final newline is hashed: leave it out (echo, jq and Go's Encoder add one)"
            }
            Self::EscapedNonAscii => {
                "non-ASCII characters are escaped: write them as raw \
                    UTF-8 (in Python, ensure_ascii=False)"
            }
            Self::EscapedHtml => {
                "<, > and & are escaped for HTML: write them as they \
                    are (in Go, SetEscapeHTML(false))"
            }
            Self::EscapeSpelling => {
                "escape only the quote, the backslash, controls and lone \
                    surrogates, as JSON.stringify spells them"
            }
            Self::Spaces => {
                "there are spaces or line breaks between values: write \
                    none (in Python, separators=(\",\", \":\"))"
            }
            Self::NumberSpelling => {
                "a number is not spelled as JavaScript spells a double: 1.0 is 1, and 1e-07 is 1e-7"
            }
            Self::LargeInteger => {
                "an integer past 2^53 keeps digits that its double loses: make it a string"
            }
            Self::TimeSpelling => {
                "the time is spelled as Python spells a float: a whole one ends in .0"
            }
            Self::UnsortedKeys => {
                "keys are left in the file's order: sort them by UTF-16 code unit, at every depth"
            }
            Self::SortedKeys => {
                "keys are sorted: this format keeps their order, as JSON.stringify does"
            }
            Self::CodePointOrder => {
                "strings are sorted by byte or code point: sort by UTF-16 code unit"
            }
            Self::IntegerKeyOrder if is_work || is_stringified => {
                "integer keys are misplaced: this seal puts them \
                    first, in numeric order, unlike RFC 8785"
            }
            Self::IntegerKeyOrder => {
                "integer keys come first, as a JavaScript object lists \
                    them: RFC 8785 sorts them as text, so \"10\" is before \"9\""
            }
            Self::KeyOrder if is_stringified => {
                "an object's keys are in another order than the format's"
            }
            Self::KeyOrder => {
                "an object's keys are in another order: sort them by UTF-16 code unit"
            }
            Self::ArrayOrder if is_work => {
                "an array is in another order: sort the lists that the seal \
                    sorts by UTF-16 code unit, and no others"
            }
            Self::ArrayOrder => "an array is in another order: keep its items as they stand",
            Self::CheckSpelling => {
                "a boolean or null inside a string is not spelled as in JSON: true, not True"
            }
            Self::SignatureIncluded => {
                "the member that holds the signature or seal is included: remove it, even if empty"
            }
            Self::WholeReceipt => {
                "the whole receipt is written: write only what `agent-receipt explain` shows"
            }
            Self::NullsDropped => "a member that is null is left out: keep it",
            Self::NullsKept => "a member that is null is included: leave it out",
            Self::EmptyMemberIncluded => {
                "an optional member that is empty or null is included: leave it out"
            }
            Self::DuplicatesDropped => "duplicates are dropped from a list: keep them",
            Self::InnerDigest => {
                "the text hashed for this digest differs: `agent-receipt explain` shows it"
            }
            Self::MemberSet => "a member is missing or extra",
            Self::Value => "a value differs",
        }
    }
}
