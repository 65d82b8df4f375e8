(** Chapter 27: one layer cannot follow a mark. There are more strings than
    summaries that the rest of the network can tell apart. *)
From Coq Require Import Classical_Prop.
From Lemmaformer Require Export Capacity Ch27_Summary.

(** * Counting strings *)

(** Two strings that have the same key have the same first n bits. *)
Definition tells_apart {A} (n : nat) (key : (nat -> bool) -> A) : Prop :=
  forall s s' q, (q < n)%nat -> key s = key s' -> s q = s' q.

(** Such a key takes 2ⁿ different values. *)
Lemma many_keys {A} n : forall key : (nat -> bool) -> A, tells_apart n key ->
  exists strings, length strings = (2 ^ n)%nat /\ NoDup (map key strings).
Proof.
  induction n as [|n IH]; intros key apart.
  { exists [fun _ => true].
    repeat constructor.
    easy. }
  set (push (b : bool) s q := match q with O => b | S q => s q end).
  assert (half : forall b, exists strings, length strings = (2 ^ n)%nat /\
    NoDup (map (fun s => key (push b s)) strings)).
  { intros b.
    apply IH.
    intros s s' q Hq same.
    exact (apart _ _ (S q) (le_n_S _ _ Hq) same). }
  destruct (half true) as (ones & count & distinct).
  destruct (half false) as (zeros & count' & distinct').
  exists (map (push true) ones ++ map (push false) zeros).
  split.
  - rewrite app_length, !map_length, count, count'.
    simpl.
    lia.
  - rewrite map_app, !map_map.
    clear count.
    induction ones as [|s ones IHones]; [exact distinct'|].
    apply NoDup_cons_iff in distinct as [new distinct].
    constructor; [|auto].
    intros [old | (s' & same & _)%in_map_iff]%in_app_or; [easy|].
    now apply (apart _ _ O (Nat.lt_0_succ n)) in same.
Qed.

(** If each string gets k symbols, and there are more strings than lists of k
    symbols, then two different strings get the same ones. *)
Lemma crowded {A} n k (symbols : list A) (code : (nat -> bool) -> nat -> A) :
  (forall s e, (e < k)%nat -> In (code s e) symbols) ->
  (length symbols ^ k < 2 ^ n)%nat ->
  exists s s' q, (q < n)%nat /\ s q <> s' q /\
    forall e, (e < k)%nat -> code s e = code s' e.
Proof.
  intros range few.
  apply NNPP.
  intros none.
  destruct (many_keys n (fun s => map (code s) (seq 0 k)))
    as (strings & count & distinct).
  { intros s s' q Hq same.
    apply NNPP.
    intros differ.
    apply none.
    exists s, s', q.
    repeat split; [assumption..|].
    intros e He%in_range.
    now apply (ext_in_map same). }
  apply NoDup_incl_length with (l' := all_words symbols k) in distinct.
  - rewrite map_length, all_words_length in distinct.
    lia.
  - intros l (s & <- & _)%in_map_iff.
    apply in_all_words; [now rewrite map_length, seq_length|].
    intros x (e & <- & He%in_range)%in_map_iff.
    auto.
Qed.

Lemma ln_2_positive : 0 < ln 2.
Proof.
  pose proof ln_lt_2.
  lra.
Qed.

Lemma count_in_bits n k x : 0 < x -> 2 ^ n <= x ^ k -> INR n <= INR k * log2 x.
Proof.
  intros Hx count.
  pose proof ln_2_positive as positive.
  apply Rmult_le_reg_r with (1 := positive).
  unfold log2.
  replace (_ * (ln x / ln 2) * _) with (INR k * ln x) by (field; lra).
  rewrite <- !ln_pow by lra.
  destruct count as [less | ->]; [left | lra].
  apply ln_increasing; [apply pow_lt; lra | exact less].
Qed.

(** If 2ⁿ ≤ N^k and N ≤ x, then n ≤ k log₂ x. *)
Lemma symbols_in_bits n k N x : 0 < x -> INR N <= x -> ~ (N ^ k < 2 ^ n)%nat ->
  INR n <= INR k * log2 x.
Proof.
  intros Hx HN count%not_lt%le_INR.
  rewrite !pow_INR in count.
  apply count_in_bits, (Rle_trans _ _ _ count), pow_incr; auto using pos_INR.
Qed.

(** * Boxes *)

(** The number of the piece in which t lies, of N + 1 pieces of length δ. *)
Fixpoint piece_number (delta : R) (N : nat) (t : R) : nat :=
  match N with
  | O => O
  | S fewer =>
      if Rle_dec (INR N * delta) t then N else piece_number delta fewer t
  end.

Lemma in_its_piece delta N t : 0 <= t <= INR (S N) * delta ->
  let k := piece_number delta N t in
  (k <= N)%nat /\ INR k * delta <= t <= INR k * delta + delta.
Proof.
  induction N as [|N IH]; intros range; cbn [piece_number].
  - simpl in *.
    split; [lia | lra].
  - rewrite S_INR in range.
    destruct Rle_dec; [split; [lia | lra]|].
    destruct IH; [lra | auto].
Qed.

(** The answer to a split input is the bit that its mark asks for. *)
Lemma split_is_an_input L q s : (3 <= L)%nat -> (q < string_length L)%nat ->
  exists y, (S (2 * q) < L)%nat /\ split_input L q s = marked (2 * q) y /\
    y (S (2 * q)) = s q.
Proof.
  intros HL%string_fits Hq.
  eexists.
  split; [lia|].
  split; [reflexivity|].
  cbv beta.
  rewrite <- Nat.add_1_r, (proj2 (string_places L q) Hq).
  now destruct (odd_and_even q) as (_ & _ & ->).
Qed.

Section Exact.
Variables (d L H m : nat) (net : OneLayer) (B Lambda : R).
Hypotheses (HL : (3 <= L)%nat) (Hheads : has_heads H m net).
Hypothesis HB : offers_within d L H m net B.
Hypothesis HLambda : steep_at_most d L H m net Lambda.
Local Notation n := (string_length L).
Local Notation out := (last_output d L (as_transformer net)).

(** Part 1. Two different strings have their summaries in one box. *)
Lemma confused_inputs N : (1 <= N)%nat -> (N ^ (H * (m + 1)) < 2 ^ n)%nat ->
  exists k y y', (S k < L)%nat /\ y (S k) <> y' (S k) /\
    Rabs (out (marked k y) - out (marked k y')) <= Lambda * B * (B + 2) / INR N.
Proof.
  intros HN few.
  pose proof (lt_0_INR N HN) as positive.
  set (delta := 2 * B / INR N).
  destruct (string_fits L HL) as [Hn _].
  set (t s e := summary d L m net (split_input L 0 s) e + B).
  assert (range : forall s e, (e < H * (m + 1))%nat ->
    0 <= t s e <= INR (S (N - 1)) * delta).
  { intros s e He.
    replace (S (N - 1)) with N by lia.
    replace (INR N * delta) with (2 * B) by (unfold delta; field; lra).
    enough (- B <= summary d L m net (split_input L 0 s) e <= B)
      by (unfold t; lra).
    now apply (summary_within d L H). }
  destruct (crowded n (H * (m + 1)) (seq 0 N)
    (fun s e => piece_number delta (N - 1) (t s e)))
    as (s & s' & q & Hq & differ & same_box).
  { intros s e [number _]%(range s)%in_its_piece.
    apply in_range.
    lia. }
  { now rewrite seq_length. }
  (* Mark the place before a bit in which they differ. *)
  destruct (split_is_an_input L q s HL Hq) as (y & Hk & input & answer).
  destruct (split_is_an_input L q s' HL Hq) as (y' & _ & input' & answer').
  exists (2 * q)%nat, y, y'.
  rewrite answer, answer', <- input, <- input'.
  repeat split; [assumption..|].
  replace (Lambda * B * _ / _) with (Lambda * delta * (1 + B / 2))
    by (unfold delta; field; lra).
  apply (near_summary_near_output d L H m); try assumption.
  - apply Rle_mult_inv_pos; [pose proof (proj1 HB)|]; lra.
  - intros e He.
    destruct (in_its_piece _ _ _ (range s e He)) as [_ first].
    destruct (in_its_piece _ _ _ (range s' e He)) as [_ second].
    rewrite (same_box e He) in first.
    set (k := piece_number _ _ (t s' e)) in *.
    clearbody k.
    unfold t in first, second.
    rewrite summary_by_string in first, second by assumption.
    rewrite !summary_by_string by assumption.
    apply size_range.
    lra.
Qed.

(** Part 2. Take N = ⌊2 Λ B (B + 2)⌋ + 1. *)
Lemma size_times_precision : solves_within d L (1 / 4) (as_transformer net) ->
  INR n <= INR (H * (m + 1)) * log2 (1 + 2 * Lambda * B * (B + 2)).
Proof.
  intros solves.
  set (x := 2 * Lambda * B * (B + 2)).
  assert (Hx : 0 <= x).
  { assert (0 <= Lambda * 1).
    { eapply Rle_trans; [apply Rabs_pos|].
      apply (HLambda (fun _ _ => 0) (fun _ _ => 0)); [lra|].
      intros.
      apply size_range.
      lra. }
    pose proof (proj1 HB).
    repeat apply Rmult_le_pos; lra. }
  destruct (archimed x) as [above close].
  destruct (IZN (up x)) as [N E]; [apply le_IZR; lra|].
  rewrite E, <- INR_IZR_INZ in above, close.
  apply (symbols_in_bits _ _ N); [lra | lra |].
  intros few.
  destruct (confused_inputs N) as (k & y & y' & Hk & differ & near);
    [apply (INR_lt 0); simpl; lra | exact few |].
  (* The outputs are less than 1/2 apart, but the answers are 1 apart. *)
  assert (Lambda * B * (B + 2) / INR N < 1 / 2).
  { apply Rmult_lt_reg_r with (INR N); [lra|].
    unfold x in *.
    field_simplify; lra. }
  pose proof (solves k y Hk) as first.
  pose proof (solves k y' Hk) as second.
  rewrite size_range in near, first, second.
  destruct (y (S k)), (y' (S k)); cbn [bit] in *; (easy || lra).
Qed.
End Exact.

(** Reading of book-one-layer: In part 3, [rounded] may be any rule that gives
    each entry of the summary a number of the format, and [compute] any function
    of the rounded summary and the place of the mark. *)

(** Twin of book-one-layer. *)
Theorem one_layer_cannot (d L H m : nat) (net : OneLayer) :
  (3 <= L)%nat -> has_heads H m net ->
  let n := string_length L in
  let omega := (H * (m + 1))%nat in
  let g := as_transformer net in
  (forall B Lambda,
     offers_within d L H m net B -> steep_at_most d L H m net Lambda ->
     let p := log2 (1 + 2 * Lambda * B * (B + 2)) in
     (* 1. *)
     (forall N, (1 <= N)%nat -> (N ^ omega < 2 ^ n)%nat ->
        exists k y y', (S k < L)%nat /\ y (S k) <> y' (S k) /\
          Rabs (last_output d L g (marked k y) -
                last_output d L g (marked k y'))
            <= Lambda * B * (B + 2) / INR N) /\
     (* 2. *)
     (solves_within d L (1 / 4) g -> INR n <= INR omega * p)) /\
  (* 3. *)
  (forall (b : R) (format : list R) (rounded : (nat -> R) -> nat -> R)
          (compute : list R -> nat -> R),
     INR (length format) <= Rpower 2 b ->
     (forall x e, (e < omega)%nat -> In (rounded x e) format) ->
     (forall q s, (q < n)%nat ->
        let x := summary d L m net (split_input L q s) in
        Rabs (compute (map (rounded x) (seq 0 omega)) q - bit (s q)) < 1 / 2) ->
     INR n <= INR omega * b).
Proof.
  intros HL Hheads n omega g.
  split.
  { intros B Lambda HB HLambda p.
    split; [now apply confused_inputs | now apply size_times_precision]. }
  intros b format rounded compute small in_format right.
  replace b with (log2 (Rpower 2 b))
    by (unfold log2; rewrite ln_Rpower; field; apply Rgt_not_eq, ln_2_positive).
  apply (symbols_in_bits _ _ (length format)); [apply exp_pos | exact small |].
  (* Otherwise two strings have the same rounded summary, *)
  intros few.
  destruct (string_fits L HL) as [Hn _].
  destruct (crowded n omega format
    (fun s => rounded (summary d L m net (split_input L 0 s))))
    as (s & s' & q & Hq & differ & same); auto.
  pose proof (right q s Hq) as first.
  pose proof (right q s' Hq) as second.
  assert (any_mark : forall s, summary d L m net (split_input L q s) =
                               summary d L m net (split_input L 0 s)).
  { intros x.
    extensionality e.
    now rewrite !summary_by_string. }
  cbv zeta in first, second.
  rewrite any_mark in first, second.
  rewrite (map_ext_in _ _ _ (fun e He => same e (proj1 (in_range _ _) He)))
    in first.
  (* and no number is less than 1/2 from both 0 and 1. *)
  apply Rabs_def2 in first, second.
  destruct (s q), (s' q); cbn [bit] in *; (easy || lra).
Qed.

(** Example for book-one-layer. On 21 tokens the mean of the bits has B = Λ = 1.
    So it gives outputs within 3/31 to two inputs with different answers, and it
    does not solve the task. *)
Example the_mean_cannot :
  let g := as_transformer (mean_of_bits 1) in
  (exists k y y', (S k < 21)%nat /\ y (S k) <> y' (S k) /\
     Rabs (last_output 2 21 g (marked k y) - last_output 2 21 g (marked k y'))
       <= 3 / 31) /\
  ~ solves_within 2 21 (1 / 4) g.
Proof.
  destruct (one_layer_cannot 2 21 1 1 (mean_of_bits 1)) as [exact_pass _];
    [lia | apply mean_of_bits_heads |].
  destruct (exact_pass 1 1 (mean_of_bits_offers _ _) (mean_of_bits_steep _))
    as [confused precision].
  split.
  - replace (3 / 31) with (1 * 1 * (1 + 2) / INR 31)
      by (rewrite INR_IZR_INZ; simpl; lra).
    apply confused; [lia | now apply Nat.ltb_lt].
  - (* It would take 10 ≤ 2 log₂ 7. *)
    intros bound%precision.
    change (string_length 21) with 10%nat in bound.
    assert (log2 (1 + 2 * 1 * 1 * (1 + 2)) < 3); [|simpl in bound; lra].
    pose proof ln_2_positive as positive.
    apply Rmult_lt_reg_r with (1 := positive).
    unfold log2, Rdiv.
    rewrite Rmult_assoc, Rinv_l, Rmult_1_r by lra.
    replace (3 * ln 2) with (ln (2 ^ 3)) by (rewrite ln_pow; simpl; lra).
    apply ln_increasing; lra.
Qed.
