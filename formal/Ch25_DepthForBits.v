(** Chapter 25: depth for bits. Chapter 24's network works with patches of any
    side. Smaller patches need more layers to fetch, and shorter weights. *)
From Lemmaformer Require Export Ch25_Heights Ch24_RootDepth.

(** * The weights of Chapter 24's layers *)

Section Layers.
Variable P : R -> Prop.
Hypothesis zero : P 0.

Lemma rowwise_in d F :
  (forall i, (i < d)%nat -> layer_in P (F i)) -> layer_in P (rowwise REALS d F).
Proof.
  intros each.
  unfold rowwise.
  assert (cut : forall row i x, P x -> P (axis REALS row i * x)).
  { intros row i x Px.
    unfold axis.
    destruct (i =? row)%nat; cbn; now rewrite ?Rmult_1_l, ?Rmult_0_l. }
  (* Each neuron is that of one row, and each bias comes from one row too. *)
  enough (any : forall rows, NoDup rows -> incl rows (seq 0 d) ->
    let G := side_by_side REALS (map (fun i => on_row REALS i (F i)) rows) in
    layer_in P G /\ forall i, ~ In i rows -> b2 G i = 0)
    by (apply any; [apply seq_NoDup | apply incl_refl]).
  induction 1 as [|row rows new _ IH]; [now repeat split|].
  intros [first%in_range%each [others unused]%IH]%incl_cons_inv.
  cbn [map side_by_side fold_right].
  unfold side_by_side in *.
  split.
  - intros r i.
    cbn [beside on_row width W1 b1 W2 b2].
    reals.
    split; [|split; [|split]].
    1-3: destruct (r <? width (F row))%nat; try apply cut.
    1, 3, 5: apply (first r O).
    1-3: apply (others _ i).
    destruct (Nat.eq_dec i row) as [-> | other].
    + rewrite (unused row new), Rplus_0_r.
      apply cut, (first O O).
    + rewrite axis_other, Rmult_0_l, Rplus_0_l by exact other.
      apply (others O).
  - intros i [other absent]%not_in_cons.
    cbn [beside on_row b2].
    reals.
    rewrite (unused i absent), axis_other by exact other.
    ring.
Qed.

Lemma nth_in l r : Forall P l -> P (nth r l 0).
Proof.
  intros each.
  revert r.
  induction each; intros [|r]; simpl; auto.
Qed.
End Layers.

Lemma bent_height H kinks slopes bias : 1 <= H ->
  Forall (height_at_most H) kinks -> Forall (height_at_most H) slopes ->
  height_at_most H bias ->
  layer_in (height_at_most H) (bent REALS kinks slopes bias).
Proof.
  intros HH all_kinks all_slopes Hbias r i.
  assert (height_at_most H 0 /\ height_at_most H 1) as [zero one]
    by (split; apply height_of_whole; lra).
  cbn [bent W1 b1 W2 b2].
  reals.
  repeat split; try apply height_opp; try apply nth_in; assumption.
Qed.

(** The piece has the slope 0 or 1, and its numbers are multiples of 1/z. *)
Definition piece_on_scale (z : R) (p : Piece R) : Prop :=
  on_scale z (start p) /\ on_scale z (stop p) /\ on_scale z (value p) /\
  (slope p = 0 \/ slope p = 1).

(** If the pieces lie in [0, R], the sweep has heights of at most 3 R z. *)
Lemma sweep_heights pieces n top z H t :
  1 <= z -> 1 <= top -> 3 * top * z <= H -> on_scale z 1 -> on_scale z top ->
  left_to_right pieces n ->
  (forall t, (t < n)%nat ->
     below top (pieces t) /\ piece_on_scale z (pieces t)) ->
  (t < n)%nat ->
  layer_in (height_at_most H) (sweep_layer REALS pieces (top + 1) t).
Proof.
  intros Hz Htop HH one whole in_order each Ht.
  pose proof (fence_before_piece pieces n in_order t Ht) as gap.
  assert (on_scale z (fence REALS pieces t) /\ -1 <= fence REALS pieces t)
    as [Sfence fence_low].
  { destruct (each (t - 1)%nat) as ((from & _) & Sfrom & Sto & _); [lia|].
    pose proof (proj1 in_order (t - 1)%nat ltac:(lia)).
    destruct t; cbn [fence Nat.sub] in *; rewrite ?Nat.sub_0_r in *; reals;
      (split; [|lra]); auto using on_scale_plus, on_scale_opp. }
  destruct (each t Ht) as ((from & to & image & _) & Sfrom & _ & Svalue & flat).
  pose proof (proj1 in_order t Ht) as proper.
  unfold sweep_layer.
  set (u := fence REALS pieces t) in *.
  set (p := pieces t) in *.
  clearbody u p.
  reals.
  assert (plain : forall x, on_scale z x -> -1 <= x <= top + 1 ->
    height_at_most H x).
  { intros x Sx range.
    apply (height_weaken _ _ _ HH), height_of_multiple;
      (assumption || lra). }
  assert (change : forall x, on_scale z x -> -1 <= x <= top ->
    height_at_most H ((value p - (top + 1) - x) / (start p - u))).
  { intros x Sx range.
    apply (height_weaken _ _ _ HH), height_of_quotient;
      auto using on_scale_minus, on_scale_plus; lra. }
  apply bent_height; [nra | ..]; repeat apply Forall_cons; try apply Forall_nil.
  - apply plain; [assumption | lra].
  - apply plain; [assumption | lra].
  - apply change; [assumption | lra].
  - destruct flat as [-> | ->].
    + replace (0 + _ + _) with (- ((value p - (top + 1) - u) / (start p - u)))
        by (field; lra).
      apply height_opp, change; [assumption | lra].
    + rewrite Rplus_opp_r, Rplus_0_l.
      apply height_opp, change; [easy | lra].
  - destruct t; apply plain; auto using on_scale_plus, on_scale_whole; lra.
Qed.

(** The kinks are hundredths, and the other weights multiples of u. *)
Lemma reader_heights u z H : 1 <= z -> 100 * z <= H -> 0 <= u <= 1 ->
  on_scale z 1 -> on_scale z u -> layer_in (height_at_most H) (reader REALS u).
Proof.
  intros Hz HH Hu one Su.
  assert (small : forall x, on_scale z x -> -100 <= x <= 100 ->
    height_at_most H x).
  { intros x Sx range.
    apply (height_weaken _ _ _ HH), height_of_multiple;
      (assumption || lra). }
  apply bent_height; [lra | ..]; cbn [map]; reals;
    repeat apply Forall_cons; try apply Forall_nil.
  1-11: eexists _, 100%Z; repeat split; try apply Rabs_le; lra.
  all: apply small; [|lra].
  all: auto using on_scale_plus, on_scale_opp, on_scale_times, on_scale_whole.
Qed.

Lemma on_scale_ten_more z x : on_scale z x -> on_scale (10 * z) (x / 10).
Proof.
  intros [u E].
  exists u.
  lra.
Qed.

Lemma power_of_ten n : 1 <= 10 ^ n /\ on_scale (10 ^ n) 1.
Proof.
  split; [apply pow_R1_Rle; lra|].
  eexists.
  rewrite Rmult_1_l.
  apply pow_IZR.
Qed.

(** A number with r + s decimals is a multiple of 10^(−r−s). *)
Lemma decimal_on_scale r s rest : on_scale (10 ^ s) rest ->
  forall c, on_scale (10 ^ (r + s)) (decimal REALS c r rest).
Proof.
  intros Srest.
  induction r as [|r IH]; intros c; [exact Srest|].
  rewrite decimal_S.
  apply on_scale_ten_more, on_scale_plus; [|apply IH].
  apply on_scale_whole, power_of_ten.
Qed.

Lemma tenths_on_scale m n : (m <= n)%nat -> on_scale (10 ^ n) (/ 10 ^ m).
Proof.
  intros less.
  replace n with (m + (n - m))%nat by lia.
  eexists.
  rewrite pow_add, <- Rmult_assoc, Rinv_l, Rmult_1_l; [apply pow_IZR|].
  apply pow_nonzero.
  lra.
Qed.

(** * The heights *)

Section Heights.
Variables d L M P N K o s : nat.
Variable level : (nat -> nat -> nat) -> nat -> nat -> Z.
Hypotheses (Hd : (1 <= d)%nat) (HL : (1 <= L)%nat) (HM : (1 <= M <= N * P)%nat).
Hypotheses (Hd0 : (2 <= d * L)%nat) (HK : (1 <= K)%nat).
Hypothesis Ho : (1 <= o <= M)%nat.
Hypothesis Hs : 4 * INR o <= 10 ^ s <= 40 * INR M.
Hypothesis Hlevel : table_of_levels d L M (Z.of_nat o) level.
Let eta := 1 / (4 * INR M ^ 2).
Let design := book_design d L M eta P N (Z.of_nat o) s.
Let top := reach d L P N.
Let r := path_steps d L design.
(** The book's Z, and a bound on every height. *)
Let z := 4 * INR M ^ 3 * 10 ^ (P ^ (d * L)).
Variable H : R.
Hypothesis HH : 3 * INR K * top * z <= H.
Local Notation short := (layer_in (height_at_most H)).

Let M_large : 1 <= INR M.
Proof. apply (le_INR 1), HM. Qed.

Lemma thin_gaps : 0 < eta < 1.
Proof.
  assert (1 <= INR M ^ 2) as square by now apply pow_R1_Rle.
  assert (eta * (4 * INR M ^ 2) = 1) as E by (unfold eta; field; lra).
  clear - square E.
  nra.
Qed.

Let room : 4 * IZR (Z.of_nat o) <= 10 ^ s.
Proof.
  rewrite <- INR_IZR_INZ.
  apply Hs.
Qed.

Let is_sound : sound M design.
Proof. apply book_design_sound; auto using thin_gaps. Qed.

(** Both common denominators are at most Z. *)
Let denominators : 4 * INR M ^ 3 <= z /\ 10 ^ (r + s) <= z /\
  40 * INR M <= z.
Proof.
  assert (E : (P ^ (d * L) = S r)%nat).
  { pose proof (Nat.pow_nonzero P (d * L)).
    unfold r, path_steps.
    cbn.
    nia. }
  unfold z.
  rewrite E, pow_add.
  change (10 ^ S r) with (10 * 10 ^ r).
  destruct (power_of_ten r) as [large _].
  pose proof (Rle_pow _ 1 3 M_large ltac:(lia)) as cube.
  rewrite pow_1 in cube.
  destruct Hs as [_ most].
  revert cube large most.
  generalize (INR M ^ 3) (10 ^ r) (10 ^ s).
  clear - M_large.
  intros.
  nra.
Qed.

(** R is a whole number, and at least 32 L and 64. *)
Let top_large : 32 * INR L <= top /\ 64 <= top /\ exists n, top = INR n.
Proof.
  assert (HQ : (2 ^ 2 <= (2 * Nat.max P N) ^ (d * L))%nat).
  { apply Nat.pow_le_mono; [easy | clear - HM; nia | exact Hd0]. }
  assert (L <= d * L)%nat as tokens%le_INR by (clear - Hd; nia).
  apply (le_INR 4) in HQ.
  pose proof (le_INR 2 _ Hd0) as two.
  cbn [INR] in *.
  unfold top, reach.
  rewrite Rpow_mult_distr.
  rewrite <- and_assoc.
  split.
  - revert HQ two tokens.
    generalize (INR (d * L)) (INR ((2 * Nat.max P N) ^ (d * L))).
    clear.
    intros n Q HQ two tokens.
    assert (16 <= Q ^ 2 /\ 2 * n <= n ^ 2) by nra.
    nra.
  - rewrite <- !pow_INR, <- mult_INR.
    eauto.
Qed.

Let H_large : 3 * top * z <= H /\ 100 * z <= H /\ 40 * INR K * INR M <= H /\
  2 * INR L <= H.
Proof.
  pose proof (le_INR 1 K HK : 1 <= INR K) as K_large.
  destruct denominators as (_ & _ & Hz).
  destruct top_large as (HL' & at_least & _).
  clear - HH K_large Hz HL' at_least M_large.
  clearbody top z.
  assert (64 * z <= top * z) by nra.
  assert (40 * top <= top * z) by nra.
  repeat split; nra.
Qed.

Let zero : height_at_most H 0.
Proof. apply height_of_whole; lra. Qed.

Lemma sweeps_short n count piece scale F :
  1 <= scale <= z -> on_scale scale 1 ->
  (forall i, tokens_in_order L count (piece i)) ->
  (forall i j k, (i < d)%nat -> (j < L)%nat -> (k < count)%nat ->
     below top (piece i j k) /\ piece_on_scale scale (piece i j k)) ->
  In F (sweeps REALS d L design n count piece) -> short F.
Proof.
  intros Hscale one in_order each (t & Ht & ->)%in_countdown.
  apply rowwise_in; [exact zero|].
  intros i Hi.
  destruct top_large as (_ & at_least & whole & E).
  apply (sweep_heights _ (L * count) top scale); try (assumption || lra).
  - destruct H_large as [large _].
    clear - large at_least Hscale.
    nra.
  - rewrite E.
    now apply on_scale_natural.
  - apply by_token_in_order, in_order.
  - intros t' (Hj & Hk & _)%two_digits.
    now apply each.
Qed.

(** Show that a sum of whole numbers and known multiples is a multiple. *)
Ltac multiples :=
  repeat (assumption || apply on_scale_plus || apply on_scale_opp ||
          apply on_scale_natural || apply on_scale_whole ||
          apply on_scale_count || apply on_scale_times).

(** In the first sweep the common denominator is 4 M³. *)
Lemma early_layers_short F : In F (early_layers REALS d L M design) -> short F.
Proof.
  assert (fine : forall x n, x * (4 * INR M ^ 3) = INR n ->
    on_scale (4 * INR M ^ 3) x).
  { intros x n E.
    eexists.
    rewrite E.
    apply INR_IZR_INZ. }
  assert (four : INR 4 = 4) by (simpl; lra).
  assert (one : on_scale (4 * INR M ^ 3) 1).
  { apply (fine _ (4 * M ^ 3)%nat).
    rewrite mult_INR, pow_INR, four.
    ring. }
  assert (step : on_scale (4 * INR M ^ 3) (/ INR M)).
  { apply (fine _ (4 * M ^ 2)%nat).
    rewrite mult_INR, pow_INR, four.
    field.
    lra. }
  assert (gap : on_scale (4 * INR M ^ 3) (eta / INR M)).
  { apply (fine _ 1%nat).
    unfold eta.
    simpl.
    field.
    lra. }
  apply (sweeps_short _ _ _ (4 * INR M ^ 3)); [|exact one|..].
  - pose proof (pow_R1_Rle _ 3 M_large).
    lra.
  - now apply cells_in_order.
  - intros i j k Hi Hj Hk.
    split; [apply cells_below; auto using thin_gaps|].
    unfold piece_on_scale.
    cbn [cell_piece start stop value slope].
    reals.
    cbn [design book_design cell_start cell_stop].
    replace ((1 - eta) / INR M) with (/ INR M + - (eta / INR M)) by lra.
    rewrite <- !mult_INR, <- plus_INR, <- mult_INR.
    repeat split; [multiples.. | now left].
Qed.

(** In the others it is 10^(r + s). *)
Lemma late_layers_short F :
  In F (late_layers REALS d L M design level (INR K / INR o) (INR K)) ->
  short F.
Proof.
  destruct (power_of_ten (r + s)) as [large one].
  destruct (power_of_ten s) as [large' one'].
  pose proof (le_INR 1 o (proj1 Ho) : 1 <= INR o) as o_large.
  assert (unit : counter_unit REALS design = / 10 ^ s).
  { unfold counter_unit.
    rewrite raise_pow.
    apply Rmult_1_l. }
  unfold late_layers.
  rewrite !in_app_iff.
  intros [masks | [loads | [(m & Hm & ->)%in_countdown | [<- | []]]]].
  - revert masks.
    apply (sweeps_short _ _ _ (10 ^ (r + s))); [lra | easy |..].
    { apply masks_in_order. }
    intros i j k Hi Hj Hk.
    split; [apply (masks_below d L M); auto using thin_gaps|].
    unfold piece_on_scale.
    cbn [mask_piece start stop value slope].
    reals.
    rewrite <- plus_INR, <- !mult_INR.
    repeat split; [multiples.. | now right].
    now apply decimal_on_scale, on_scale_whole.
  - revert loads.
    apply (sweeps_short _ _ _ (10 ^ (r + s))); [lra | easy |..].
    { apply loads_in_order. }
    intros i j k Hi Hj Hk.
    split; [apply loads_below; auto using thin_gaps|].
    assert (half : on_scale (10 ^ (r + s)) (1 * / 2)).
    { replace (1 * / 2) with (5 * / 10 ^ 1) by lra.
      apply on_scale_times, tenths_on_scale.
      destruct s; [simpl in Hs; lra | lia]. }
    unfold piece_on_scale.
    cbn [load_piece start stop value slope].
    reals.
    repeat split; [multiples | multiples | | now right].
    apply decimal_on_scale, on_scale_times.
    rewrite unit.
    now apply tenths_on_scale.
  - apply rowwise_in; [exact zero|].
    intros i _.
    reals.
    rewrite unit, (raise_pow 10 m).
    rewrite <- Rinv_mult, <- pow_add.
    apply (reader_heights _ (10 ^ (r + s))); try assumption.
    + lra.
    + destruct (power_of_ten (s + m)) as [at_least _].
      split; [left; apply Rinv_0_lt_compat; lra|].
      rewrite <- Rinv_1.
      apply Rinv_le_contravar; lra.
    + apply tenths_on_scale.
      fold r in Hm.
      lia.
  - (* The last layer's weights are 0, ±1, −K, −2o/10^s and ±10^s K/o. *)
    apply rowwise_in; [exact zero|].
    intros i _.
    rewrite unit.
    cbn [design book_design offset].
    reals.
    pose proof (le_INR 1 K HK : 1 <= INR K) as K_large.
    pose proof (le_INR _ _ (proj2 Ho)) as o_small.
    destruct H_large as (_ & _ & bound & _).
    assert (sizes : 40 * INR M <= H /\ INR K <= H /\ INR K * 10 ^ s <= H).
    { clear - bound K_large M_large Hs.
      repeat split; nra. }
    assert (whole : forall x y, on_scale 1 x -> on_scale 1 y ->
      0 <= x <= H -> 0 < y <= H -> height_at_most H (x / y)).
    { intros x y Sx Sy Hx Hy.
      rewrite <- (Rmult_1_r H).
      apply height_of_quotient; (assumption || lra). }
    assert (on_scale 1 1) by (exists 1%Z; ring).
    assert (on_scale 1 (10 ^ s)) by (rewrite pow_IZR; multiples).
    replace ((INR o + - _) * _) with 0 by (field; lra).
    replace ((INR o + _) * _) with (2 * INR o / 10 ^ s) by (field; lra).
    replace (INR K / INR o * _) with (INR K * 10 ^ s / INR o) by (field; lra).
    assert (height_at_most H (2 * INR o / 10 ^ s))
      by (apply whole; (lra || multiples)).
    assert (0 <= INR K * 10 ^ s) by (apply Rmult_le_pos; lra).
    assert (height_at_most H (INR K * 10 ^ s / INR o))
      by (apply whole; (lra || multiples)).
    intros n i'.
    cbn [finish W1 b1 W2 b2].
    reals.
    repeat split.
    1-3: apply nth_in; [exact zero|].
    1-3: repeat apply Forall_cons; try apply Forall_nil.
    all: try (apply height_of_whole; lra); try apply height_opp; try assumption.
    apply height_of_natural; lra.
Qed.

Lemma digit_network_heights heads m D W :
  Forall (height_at_most H) (all_weights d L (padded_network heads m D W
    (digit_network REALS d L M design level (INR K / INR o) (INR K)))).
Proof.
  pose proof (le_INR 1 L HL : 1 <= INR L).
  apply padded_weights; [exact zero|..].
  - intros j i Hj%lt_INR.
    cbn [digit_network encoding].
    reals.
    change 2 with (INR 2).
    rewrite <- mult_INR.
    apply height_of_natural; [lra|].
    rewrite mult_INR.
    simpl.
    lra.
  - intros B [head [early | late]%in_app_or]%in_digit_network;
      (split; [eauto using early_layers_short, late_layers_short|]).
    all: destruct head as [-> | ->]; (constructor; [intros a i | constructor]).
    all: cbn [idle_head rank_one_head adding_head WK WQ WV WO]; reals.
    all: rewrite ?Rmult_0_l; repeat split; try exact zero.
    all: (apply height_of_whole || apply height_of_natural); lra.
Qed.
End Heights.

(** * The number of bits *)

Lemma ln_at_most x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros Hx [less | ->]; [left; now apply ln_increasing | lra]. Qed.

(** 6 K R Z ≤ (4 K M)^(4 d₀) 10^(P^d₀). *)
Lemma heights_against_grid n K M N : (2 <= n -> 1 <= K -> 1 <= N <= M ->
  24 * K * (n * (2 * N) ^ n) ^ 2 * M ^ 3 <= (4 * K * M) ^ (4 * n))%nat.
Proof.
  intros Hn HK HN.
  assert (squares : (24 * n ^ 2 <= 64 ^ n)%nat).
  { clear - Hn.
    induction Hn; [now apply Nat.leb_le|].
    rewrite (Nat.pow_succ_r' 64), Nat.pow_2_r in *.
    nia. }
  transitivity (K ^ (4 * n) * 64 ^ n * ((2 * M) ^ n) ^ 2 * (M ^ 2) ^ n)%nat.
  - replace (24 * K * _)%nat with (K * (24 * n ^ 2) * ((2 * N) ^ n) ^ 2)%nat
      by (rewrite !Nat.pow_2_r; lia).
    apply Nat.mul_le_mono; [apply Nat.mul_le_mono; [apply Nat.mul_le_mono|]|].
    + apply base_below_power; lia.
    + exact squares.
    + do 2 apply Nat.pow_le_mono_l.
      lia.
    + rewrite <- Nat.pow_mul_r.
      apply Nat.pow_le_mono_r; lia.
  - rewrite !Nat.pow_mul_r, (Nat.pow_2_r (_ ^ n)), <- !Nat.pow_mul_l.
    apply Nat.pow_le_mono_l.
    cbn [Nat.pow].
    lia.
Qed.

Lemma enough_bits d L K M P N b :
  (2 <= d * L)%nat -> (1 <= K)%nat -> (1 <= P <= N)%nat -> (N <= M)%nat ->
  8 * INR (d * L) * log2 (4 * INR K * INR M) + 7 * INR (P ^ (d * L)) <= b ->
  3 * INR K * reach d L P N * (4 * INR M ^ 3 * 10 ^ (P ^ (d * L)))
    <= Rpower 2 (b / 2 - 1).
Proof.
  intros Hn HK HP HN Hb.
  unfold reach.
  rewrite Nat.max_r by apply HP.
  set (n := (d * L)%nat) in *.
  set (p := (P ^ n)%nat) in *.
  pose proof (le_INR _ _ (heights_against_grid n K M N Hn HK ltac:(lia)))
    as grid.
  rewrite (mult_INR _ (M ^ 3)), (mult_INR (24 * K)), (mult_INR 24) in grid.
  rewrite (pow_INR _ 2), (pow_INR _ 3), (pow_INR _ (4 * n)) in grid.
  rewrite (mult_INR n), (mult_INR _ M), (mult_INR 4) in grid.
  replace (INR 24) with 24 in grid by (simpl; lra).
  replace (INR 4) with 4 in grid by (simpl; lra).
  assert (base : 0 < 4 * INR K * INR M).
  { repeat apply Rmult_lt_0_compat; try apply lt_0_INR; (lra || lia). }
  set (x := 4 * INR K * INR M) in *.
  destruct (power_of_ten p) as [ten _].
  apply (Rmult_le_compat_r (10 ^ p)) in grid; [|lra].
  unfold Rminus.
  rewrite Rpower_plus, Rpower_Ropp, Rpower_1 by lra.
  enough (x ^ (4 * n) * 10 ^ p <= Rpower 2 (b / 2)) by lra.
  (* Take logarithms, and use 10² < 2⁷. *)
  rewrite <- !Rpower_pow by lra.
  unfold Rpower.
  rewrite <- exp_plus.
  apply exp_le.
  pose proof ln_lt_2 as two.
  pose proof (ln_at_most (10 ^ 2) (2 ^ 7) ltac:(lra) ltac:(lra)) as seven.
  rewrite !ln_pow in seven by lra.
  apply (Rmult_le_compat_l (INR p)) in seven; [|apply pos_INR].
  apply (Rmult_le_compat_r (ln 2)) in Hb; [|lra].
  replace (ln x) with (log2 x * ln 2) by (unfold log2; field; lra).
  rewrite mult_INR.
  cbn [INR] in *.
  lra.
Qed.

(** * The theorem *)

(** The book's ⌈M/P⌉. *)
Definition patches_across (M P : nat) : nat := (M + P - 1) / P.

Lemma patches_across_range M P : (1 <= P -> P ^ 2 <= M ->
  let N := patches_across M P in
  M <= N * P <= 2 * M /\ P <= N <= M /\ M <= N ^ 2)%nat.
Proof.
  intros HP small N.
  rewrite Nat.pow_2_r in *.
  assert (range : (M <= N * P < M + P)%nat).
  { pose proof (Nat.div_mod (M + P - 1) P).
    pose proof (Nat.mod_upper_bound (M + P - 1) P).
    unfold N, patches_across.
    lia. }
  clearbody N.
  assert (P <= N)%nat by nia.
  nia.
Qed.

(** The least s with 10^s ≥ x has 10^s ≤ 10 x. *)
Lemma least_power_of_ten x : 1 <= x -> exists s, x <= 10 ^ s <= 10 * x.
Proof.
  intros Hx.
  destruct (counter_has_room (up x)) as [s large].
  assert (enough : x <= 10 ^ s) by (pose proof (archimed x); lra).
  clear large.
  induction s as [|s IH]; [exists O; simpl in *; lra|].
  destruct (Rle_dec x (10 ^ s)); [auto | exists (S s); simpl in *; lra].
Qed.

Section Theorems.
Variables (d L H m W K M D : nat) (alpha b : R) (f : sequence -> sequence).
Hypotheses (Hd0 : (2 <= d * L)%nat) (HH : (1 <= H)%nat) (Hm : (1 <= m)%nat).
Hypotheses (HW : (11 * d <= W)%nat) (HK : (1 <= K)%nat) (HM : (1 <= M)%nat).
Hypotheses (Halpha : 0 < alpha <= 1) (Hf : holder d L alpha (INR K) f).
Let d0 := INR (d * L).
Let b0 := 8 * d0 * log2 (4 * INR K * INR M).

(** The number of levels, o = ⌊M^α⌋. *)
Lemma number_of_levels : exists o, (1 <= o <= M)%nat /\
  let change := INR K * Rpower (INR M) (- alpha) in
  change <= INR K / INR o <= 2 * change.
Proof.
  pose proof (le_INR 1 M HM : 1 <= INR M) as large.
  pose proof (Rle_Rpower _ 0 alpha large ltac:(lra)) as least.
  pose proof (Rle_Rpower _ alpha 1 large ltac:(lra)) as most.
  rewrite Rpower_O in least by lra.
  rewrite Rpower_1 in most by lra.
  rewrite Rpower_Ropp.
  set (x := Rpower (INR M) alpha) in *.
  destruct (archimed x) as [above close].
  destruct (IZN (up x - 1)) as [o E]; [apply le_IZR; rewrite minus_IZR; lra|].
  apply (f_equal IZR) in E.
  rewrite minus_IZR, <- INR_IZR_INZ in E.
  assert (Ho : (1 <= o)%nat) by (apply (INR_lt 0); simpl; lra).
  exists o.
  split; [split; [exact Ho | apply INR_le; lra]|].
  apply le_INR in Ho.
  change (INR 1) with 1 in Ho.
  cbv zeta.
  replace (2 * _) with (INR K * / (x / 2)) by (field; lra).
  split; apply Rmult_le_compat_l, Rinv_le_contravar; auto using pos_INR; lra.
Qed.

(** The squared error is at most 5 d₀² K² M^(−2α). *)
Lemma five_below_nine q : let change := INR K * Rpower (INR M) (- alpha) in
  0 < q <= 2 * change ->
  d0 * (sqrt d0 * change + q / 2) ^ 2 +
    4 * d0 ^ 2 * INR K ^ 2 * (1 / (4 * INR M ^ 2)) < (3 * d0 * change) ^ 2.
Proof.
  intros change Hq.
  pose proof (le_INR 1 M HM : 1 <= INR M) as large.
  destruct (sqrt_dim (d * L)) as [root square]; [lia|].
  fold d0 in root, square.
  pose proof (le_INR 2 _ Hd0 : 2 <= d0) as two.
  assert (gaps : (INR K / INR M) ^ 2 <= change ^ 2).
  { apply pow_incr.
    split; [apply Rle_mult_inv_pos; [apply pos_INR | lra]|].
    apply Rmult_le_compat_l; [apply pos_INR|].
    rewrite <- (Rpower_1 (INR M)) at 1 by lra.
    rewrite <- Rpower_Ropp.
    apply Rle_Rpower; lra. }
  assert (cells : (sqrt d0 * change + q / 2) ^ 2 <= 4 * d0 * change ^ 2).
  { rewrite <- square at 2.
    replace (4 * _ * _) with ((2 * sqrt d0 * change) ^ 2) by ring.
    apply pow_incr.
    clear - Hq root.
    nra. }
  replace (4 * d0 ^ 2 * _ * _) with (d0 ^ 2 * (INR K / INR M) ^ 2)
    by (field; lra).
  apply (Rmult_le_compat_l d0) in cells; [|lra].
  apply (Rmult_le_compat_l (d0 ^ 2)) in gaps; [|apply pow2_ge_0].
  assert (0 < (d0 * change) ^ 2) by (apply pow_lt, Rmult_lt_0_compat; lra).
  lra.
Qed.

(** Smaller patches. *)
Lemma with_patches_of_side P : (1 <= P)%nat -> (P ^ 2 <= M)%nat ->
  b0 + 7 * INR (P ^ (d * L)) <= b ->
  (4 * (d * L) * patches_across M P ^ (d * L) <= D)%nat ->
  exists g, transformers H m D W g /\ all_scores_equal d g /\
    Forall (fraction_of_bits b) (all_weights d L g) /\
    L2_below d L f (forward d L g) (3 * d0 * INR K * Rpower (INR M) (- alpha)).
Proof.
  intros HP small Hb HD.
  destruct (patches_across_range M P HP small) as ([cover _] & HN & square).
  set (N := patches_across M P) in *.
  clearbody N.
  assert (1 <= d /\ 1 <= L)%nat as [Hd HL] by (clear - Hd0; nia).
  pose proof (lt_0_INR K HK) as K_positive.
  destruct number_of_levels as (o & Ho & coarse & fine).
  pose proof (le_INR 1 o (proj1 Ho) : 1 <= INR o) as o_large.
  pose proof (le_INR _ _ (proj2 Ho)) as o_small.
  destruct (least_power_of_ten (4 * INR o)) as [s Hs]; [lra|].
  set (q := INR K / INR o) in *.
  assert (Hq : 0 < q) by (apply Rdiv_lt_0_compat; lra).
  assert (levels : table_of_levels d L M (Z.of_nat o) (levels_of M q f)).
  { apply (holder_levels d L M alpha (INR K)); auto.
    rewrite <- INR_IZR_INZ.
    right.
    unfold q.
    field.
    lra. }
  set (eta := 1 / (4 * INR M ^ 2)).
  assert (Heta : 0 < eta < 1) by (apply (thin_gaps M P N); auto).
  set (g := digit_network REALS d L M
    (book_design d L M eta P N (Z.of_nat o) s) (levels_of M q f) q (INR K)).
  assert (shape : forall B, In B (blocks g) -> averaging_block d B)
    by apply Forall_forall, digit_network_averages.
  assert (fits : no_larger H m D W g).
  { split.
    - (* There are at most (3L + 1) N^d₀ blocks. *)
      unfold g.
      rewrite digit_network_depth by exact HP.
      cbn [book_design side across].
      assert (M <= N ^ (d * L))%nat as first.
      { apply (Nat.le_trans _ _ _ square), Nat.pow_le_mono_r; lia. }
      pose proof (Nat.pow_le_mono_l P N (d * L) (proj1 HN)) as second.
      assert (3 * L + 1 <= 4 * (d * L))%nat as factor by (clear - Hd HL; nia).
      apply (Nat.mul_le_mono_r _ _ (N ^ (d * L))) in factor.
      apply (Nat.mul_le_mono_l _ _ L) in first.
      apply (Nat.mul_le_mono_l _ _ (L + 1)) in second.
      lia.
    - intros B (narrow & h & -> & one & _)%shape.
      cbn [length].
      repeat split; [lia..|].
      intros h' [<- | []].
      lia. }
  destruct (padded_in_class d H m D W g fits) as [member keeps].
  assert (equal : all_scores_equal d (padded_network H m D W g)).
  { apply keeps.
    intros B h (_ & h' & -> & _ & zeros)%shape [<- | []] a i _ _.
    apply zeros. }
  exists (padded_network H m D W g).
  do 2 (split; [assumption|]).
  split.
  - apply digit_network_heights; auto; [lra|].
    apply enough_bits; auto; lia.
  - rewrite padded_network_acts by exact fits.
    apply (error_of_levels d L M alpha (INR K) q) with (eta := eta); auto.
    + now apply digit_network_bounded.
    + intros k X j i.
      apply book_network_on_a_cell; auto.
      rewrite <- INR_IZR_INZ.
      apply Hs.
    + rewrite (Rmult_assoc (3 * d0)).
      now apply five_below_nine.
Qed.

(** Choosing the side. P is the largest with 14 P^d₀ ≤ b and P² ≤ M. *)
Lemma choosing_the_side : 2 * b0 <= b ->
  4 ^ (d * L + 1) * d0 *
    Rmax (14 * INR M ^ (d * L) / b) (Rpower (INR M) (d0 / 2)) <= INR D ->
  exists P, (1 <= P)%nat /\ (P ^ 2 <= M)%nat /\
    b0 + 7 * INR (P ^ (d * L)) <= b /\
    (4 * (d * L) * patches_across M P ^ (d * L) <= D)%nat.
Proof.
  intros Hb HD.
  set (n := (d * L)%nat) in *.
  pose proof (le_INR 1 M HM : 1 <= INR M) as M_large.
  pose proof (le_INR 2 _ Hd0 : 2 <= d0) as two.
  assert (b_large : 14 <= b).
  { pose proof (le_INR 1 K HK : 1 <= INR K) as K_large.
    assert (1 <= log2 (4 * INR K * INR M)) as one.
    { pose proof ln_lt_2.
      apply Rmult_le_reg_r with (ln 2); [lra|].
      unfold log2.
      field_simplify; [|lra].
      apply ln_at_most; [lra|].
      clear - K_large M_large.
      nra. }
    unfold b0 in Hb.
    clear - one two Hb.
    nra. }
  destruct (last_to_pass (fun P => 14 * INR (P ^ n) <= b /\ (P ^ 2 <= M)%nat) M)
    as (P & HP & [short small] & too_large).
  { rewrite !Nat.pow_1_l.
    split; [simpl; lra | exact HM]. }
  { intros [_ square].
    simpl in square.
    lia. }
  exists P.
  repeat split; [assumption | assumption | lra |].
  destruct (patches_across_range M P HP small) as ([_ twice] & _).
  set (N := patches_across M P) in *.
  clearbody N.
  assert (across : INR N * INR (S P) <= 4 * INR M).
  { replace 4 with (INR 4) by (simpl; lra).
    rewrite <- !mult_INR.
    apply le_INR.
    clear - twice HP.
    nia. }
  pose proof (pos_INR N) as N_size.
  pose proof (pos_INR (S P)) as P_size.
  apply INR_le.
  eapply Rle_trans; [|exact HD].
  rewrite mult_INR, (mult_INR 4), pow_INR, pow_add.
  change (INR n) with d0.
  set (most := Rmax _ _).
  enough (INR N ^ n <= 4 ^ n * most) as bound
    by (clear - bound two; simpl; nra).
  (* As P + 1 is too large, its d₀-th power exceeds b/14 or M^(d₀/2). *)
  destruct (le_lt_dec (S P ^ 2) M) as [fits | wide%lt_INR].
  - assert (long : b <= 14 * INR (S P) ^ n).
    { rewrite <- pow_INR.
      apply Rnot_lt_le.
      intros less%Rlt_le.
      tauto. }
    eapply Rle_trans; [|apply Rmult_le_compat_l, Rmax_l; apply pow_le; lra].
    pose proof (pow_incr _ _ n (conj (Rmult_le_pos _ _ N_size P_size) across))
      as powers.
    rewrite !Rpow_mult_distr in powers.
    pose proof (pow_le _ n N_size) as size.
    apply Rmult_le_reg_r with b; [lra|].
    field_simplify; [|lra].
    clear - long powers size.
    nra.
  - eapply Rle_trans; [|apply Rmult_le_compat_l, Rmax_r; apply pow_le; lra].
    unfold Rdiv.
    rewrite (Rmult_comm d0), <- Rpower_mult, Rpower_sqrt by lra.
    pose proof (sqrt_lt_R0 (INR M) ltac:(lra)) as root.
    change d0 with (INR n).
    rewrite Rpower_pow, <- Rpow_mult_distr by exact root.
    apply pow_incr.
    split; [exact N_size|].
    rewrite pow_INR in wide.
    pose proof (sqrt_sqrt (INR M) ltac:(lra)) as square.
    clear - wide root square across N_size P_size.
    assert (sqrt (INR M) <= INR (S P)) by nra.
    apply Rmult_le_reg_r with (1 := root).
    nra.
Qed.
End Theorems.

(** Reading of book-depth-for-bits: The class 𝒯₀(D, W) may have any number H ≥ 1
    of heads, of any size m ≥ 1. The L² error is shown to be below the bound. *)

(** Twin of book-depth-for-bits. *)
Theorem depth_for_bits (d L H m W K M b D : nat) (alpha : R) f :
  (2 <= d * L)%nat -> (1 <= H)%nat -> (1 <= m)%nat -> (11 * d <= W)%nat ->
  0 < alpha <= 1 -> (1 <= K)%nat -> (1 <= M)%nat ->
  let d0 := (d * L)%nat in
  let b0 := 8 * INR d0 * log2 (4 * INR K * INR M) in
  (* 1. *)
  (exists P, (1 <= P)%nat /\ (P ^ 2 <= M)%nat /\
     b0 + 7 * INR (P ^ d0) <= INR b /\
     (4 * d0 * patches_across M P ^ d0 <= D)%nat) \/
  (* 2. *)
  (2 * b0 <= INR b /\
   4 ^ (d0 + 1) * INR d0 *
     Rmax (14 * INR M ^ d0 / INR b) (Rpower (INR M) (INR d0 / 2)) <= INR D) ->
  holder d L alpha (INR K) f ->
  exists g : Transformer R,
    transformers H m D W g /\ all_scores_equal d g /\
    Forall (fraction_of_bits (INR b)) (all_weights d L g) /\
    L2_below d L f (forward d L g)
      (3 * INR d0 * INR K * Rpower (INR M) (- alpha)).
Proof.
  intros Hd0 HH Hm HW Halpha HK HM d0 b0 [first | [bits depth]] Hf.
  - destruct first as (P & HP & small & bits & depth).
    now apply with_patches_of_side with P.
  - destruct (choosing_the_side d L H m W K M D alpha (INR b))
      as (P & HP & small & bits' & depth'); try assumption.
    now apply with_patches_of_side with P.
Qed.

(** Example for book-depth-for-bits. On a grid of 16 steps, patches of side 2
    serve the running example with 512 blocks and 124 bits. *)
Example running_example_in_124_bits : exists g,
  transformers 1 1 512 11 g /\
  Forall (fraction_of_bits (INR 124)) (all_weights 1 2 g) /\
  L2_below 1 2 running_example (forward 1 2 g) (3 / 8).
Proof.
  assert (sixteen : INR 16 = 16) by (simpl; lra).
  destruct (depth_for_bits 1 2 1 1 11 1 16 124 512 1 running_example)
    as (g & member & _ & bits & close); try (lia || lra).
  - left.
    exists 2%nat.
    repeat split; try now apply Nat.leb_le.
    replace (4 * INR 1 * INR 16) with (2 ^ 6) by (simpl; lra).
    unfold log2.
    rewrite ln_pow, !INR_IZR_INZ by lra.
    pose proof ln_lt_2.
    right.
    simpl.
    field.
    lra.
  - exact running_example_is_holder.
  - exists g.
    do 2 (split; [assumption|]).
    rewrite Rpower_Ropp, sixteen, Rpower_1 in close by lra.
    now replace (3 / 8) with (3 * INR (1 * 2) * INR 1 * / 16) by (simpl; lra).
Qed.

(** Example for book-depth-for-bits. The second condition needs no choice of
    patches. On the same grid it asks for 192 bits and 2400 blocks. *)
Example running_example_in_192_bits : exists g,
  transformers 1 1 2400 11 g /\
  Forall (fraction_of_bits (INR 192)) (all_weights 1 2 g) /\
  L2_below 1 2 running_example (forward 1 2 g) (3 / 8).
Proof.
  assert (sixteen : INR 16 = 16) by (simpl; lra).
  destruct (depth_for_bits 1 2 1 1 11 1 16 192 2400 1 running_example)
    as (g & member & _ & bits & close);
    [lia | lia | lia | lia | lra | lia | lia | | |].
  - right.
    rewrite sixteen, (INR_IZR_INZ 192), (INR_IZR_INZ 2400).
    split.
    + replace (4 * INR 1 * 16) with (2 ^ 6) by (simpl; lra).
      unfold log2.
      rewrite ln_pow by lra.
      pose proof ln_lt_2.
      right.
      simpl.
      field.
      lra.
    + replace (INR (1 * 2) / 2) with 1 by (simpl; lra).
      rewrite Rpower_1, Rmax_left; simpl; lra.
  - exact running_example_is_holder.
  - exists g.
    do 2 (split; [assumption|]).
    rewrite Rpower_Ropp, sixteen, Rpower_1 in close by lra.
    now replace (3 / 8) with (3 * INR (1 * 2) * INR 1 * / 16) by (simpl; lra).
Qed.
