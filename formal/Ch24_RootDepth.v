(** Chapter 24: square-root depth. Make the choices that Ch24_Table.v leaves
    open, round the target to levels, and take the finest grid that fits. *)
From Lemmaformer Require Export Ch24_Table.

(** * The book's choices *)

(** R = d₀² Q², which is above every interval and every image in the sweeps. *)
Definition reach (d L P N : nat) : R :=
  (INR (d * L) * INR ((2 * Nat.max P N) ^ (d * L))) ^ 2.

(** The cells are those of the grid, and every drop is R + 1. *)
Definition book_design (d L M : nat) (eta : R) (P N : nat) (o : Z) (s : nat) :=
  {| side := P; across := N;
     cell_start k := INR k / INR M;
     cell_stop k := INR k / INR M + (1 - eta) / INR M;
     drop _ _ := reach d L P N + 1;
     offset := o; counter_digits := s |}.

(** The piece and its image lie between 0 and [top]. *)
Definition below (top : R) (p : Piece R) : Prop :=
  0 <= start p /\ stop p <= top /\
  0 <= value p <= top /\ wanted p (stop p) <= top.

Lemma below_parks L count piece top :
  (forall j k, (j < L)%nat -> (k < count)%nat -> below top (piece j k)) ->
  parks (by_token count piece) (L * count) (top + 1).
Proof.
  intros each t Ht.
  destruct (two_digits L count t Ht) as (Hj & Hk & _).
  destruct (two_digits L count 0) as (Hj0 & Hk0 & _); [lia|].
  pose proof (each _ _ Hj Hk).
  pose proof (each _ _ Hj0 Hk0).
  unfold by_token, below in *.
  lra.
Qed.

Lemma token_total_below d L :
  (1 <= d -> token_total d L + L <= (d * L) ^ 2)%nat.
Proof.
  intros Hd.
  unfold token_total.
  assert (list_sum (seq 0 L) + L <= L * L)%nat.
  { induction L as [|L IH]; [easy|].
    rewrite seq_S, list_sum_app.
    simpl.
    lia. }
  transitivity (1 * (d * (L * L)))%nat; [nia|].
  replace ((d * L) ^ 2)%nat with (d * (d * (L * L)))%nat by (simpl; lia).
  now apply Nat.mul_le_mono_r.
Qed.

Section Choices.
Variables (d L M P N s : nat) (eta : R) (o : Z).
Variable level : (nat -> nat -> nat) -> nat -> nat -> Z.
Hypotheses (Hd : (1 <= d)%nat) (HL : (1 <= L)%nat) (HM : (1 <= M <= N * P)%nat).
Hypotheses (Heta : 0 < eta < 1) (Hs : 4 * IZR o <= 10 ^ s).
Let design := book_design d L M eta P N o s.
Local Notation Q := (INR (span d L design)).
Local Notation top := (reach d L P N).

Lemma book_cells k : (k < M)%nat ->
  0 <= cell_start design k /\ cell_start design k <= cell_stop design k <= 1.
Proof.
  intros Hk%digit_range.
  destruct (step_size M) as (_ & h & _); [lia|].
  cbn [design book_design cell_start cell_stop].
  clear - Hk h Heta.
  nra.
Qed.

Lemma book_design_sound : sound M design.
Proof.
  split; [exact HM | | | exact Hs].
  - intros k Hk%book_cells.
    lra.
  - intros k k' [later%one_less _].
    destruct (step_size M) as (_ & h & _); [lia|].
    cbn [design book_design cell_start cell_stop].
    clear - later h Heta.
    nra.
Qed.

(** Q is at least 2, and (T + L) Q² is at most R. *)
Let room j : (j < L)%nat -> 2 <= Q /\ 0 <= INR j /\
  (INR j + 1) * Q * 2 <= (INR j + 1) * Q * Q <= top /\
  (INR (token_total d L) + INR j + 1) * Q * Q <= top.
Proof.
  intros Hj%one_less.
  assert (HQ : 2 <= Q).
  { apply (le_INR 2).
    destruct (side_positive _ _ book_design_sound).
    unfold span.
    transitivity (address_base design);
      [|apply base_below_power]; unfold address_base; nia. }
  pose proof (le_INR _ _ (token_total_below d L Hd)) as total.
  rewrite plus_INR, pow_INR in total.
  pose proof (pos_INR (token_total d L)) as HT.
  pose proof (pos_INR j) as Hj0.
  change top with ((INR (d * L) * Q) ^ 2).
  assert (4 <= Q * Q) as square by nra.
  clear - Hj HQ total HT Hj0 square.
  assert (0 <= (INR j + 1) * Q) by nra.
  repeat split; nra.
Qed.

Lemma cells_below i j k : (i < d)%nat -> (j < L)%nat -> (k < M)%nat ->
  below top (cell_piece REALS d L design i j k).
Proof.
  intros Hi Hj Hk.
  pose proof (book_cells k Hk) as ends.
  destruct (room j Hj) as (HQ & Hj0 & fits & _).
  destruct (two_digits N P k) as (patch & place & _); [lia|].
  assert (digit : forall c, (c < Nat.max P N)%nat ->
    0 <= INR c * INR (address_base design ^ (j * d + i)) <= Q - 1).
  { intros c Hc.
    rewrite <- mult_INR.
    split; [apply pos_INR|].
    apply Rplus_le_reg_r with 1.
    ring_simplify.
    apply one_less.
    assert (c < address_base design)%nat
      by (unfold address_base; cbn [design book_design side across]; lia).
    apply Nat.lt_le_trans with (address_base design ^ S (j * d + i))%nat.
    - apply Nat.mul_lt_mono_pos_r; [|assumption].
      apply Nat.neq_0_lt_0, Nat.pow_nonzero.
      lia.
    - apply Nat.pow_le_mono_r; [lia | now apply entry_number]. }
  pose proof (digit (k / P)%nat ltac:(lia)) as Ha.
  pose proof (digit (k mod P)%nat ltac:(lia)) as Hb.
  unfold below, wanted.
  cbn [cell_piece start stop value slope].
  reals.
  change (side design) with P.
  rewrite Rmult_plus_distr_r, (Rmult_assoc Q).
  revert Ha Hb.
  generalize (INR (k / P) * INR (address_base design ^ (j * d + i)))
    (INR (k mod P) * INR (address_base design ^ (j * d + i))).
  intros a b Ha Hb.
  clear - ends HQ Hj0 fits Ha Hb.
  assert (0 <= INR j * Q) by nra.
  repeat split; nra.
Qed.

Lemma masks_below i j k : (j < L)%nat -> (k < P ^ (d * L))%nat ->
  below top (mask_piece REALS d L design i j k).
Proof.
  intros Hj Hk.
  destruct (room j Hj) as (HQ & Hj0 & fits & fits').
  pose proof (address_range d L design P j i k
    (proj1 (base_has_room design)) Hk) as range.
  unfold below, wanted.
  cbn [mask_piece start stop value slope].
  reals.
  change (side design) with P.
  pose proof (mask_range d L design
    (position P (d * L) (digit_of P (d * L) k))) as Hmask.
  pose proof (pos_INR (token_total d L)) as HT.
  clear - HQ Hj0 fits fits' range Hmask HT.
  assert (0 <= INR j * Q) by nra.
  assert (0 <= (INR (token_total d L) + INR j) * Q) by nra.
  repeat split; nra.
Qed.

Hypothesis Hlevel : table_of_levels d L M o level.

Lemma loads_below i j k : (i < d)%nat -> (j < L)%nat -> (k < N ^ (d * L))%nat ->
  below top (load_piece REALS d L M design level i j k).
Proof.
  intros Hi Hj Hk.
  destruct (room j Hj) as (HQ & Hj0 & fits & _).
  pose proof (address_range d L design N j i k
    (proj2 (base_has_room design)) Hk) as range.
  pose proof (patch_number_range d L M design level book_design_sound Hlevel
    k j i Hj Hi) as number.
  unfold below, wanted.
  cbn [load_piece start stop value slope].
  reals.
  change (across design) with N.
  clear - HQ Hj0 fits range number.
  assert (0 <= INR j * Q) by nra.
  lra.
Qed.

Lemma book_network_on_a_cell q K k X j i : 0 < q -> 0 < K ->
  in_cell d L M eta k X -> (j < L)%nat -> (i < d)%nat ->
  forward d L (digit_network REALS d L M design level q K) X j i =
  clip_to K (q * IZR (level k j i)).
Proof.
  intros Hq HK cell.
  apply digit_network_on_a_cell; auto using book_design_sound.
  - intros row Hrow.
    split; [|split]; apply below_parks; intros.
    + now apply cells_below.
    + now apply masks_below.
    + now apply loads_below.
  - exact (cell_has_digits _ _ _ _ _ _ cell).
  - intros j' i' Hj Hi.
    now apply cell.
Qed.
End Choices.

(** * A table in digits *)

Lemma counter_has_room (o : Z) : exists s, 4 * IZR o <= 10 ^ s.
Proof.
  destruct (Pow_x_infinity 10) with (b := 4 * IZR o) as [s large]; [abs|].
  exists s.
  specialize (large s (le_n s)).
  rewrite Rabs_pos_eq in large by (apply pow_le; lra).
  lra.
Qed.

(** Twin of prop-digit-table. The hypotheses on P and o say that they are √M
    and K/q rounded up. A grid point is named by its digits k. *)
Theorem digit_table (d L M P : nat) (eta q K : R) (o : Z) level :
  (1 <= d)%nat -> (1 <= L)%nat -> (1 <= M)%nat ->
  0 < eta < 1 -> 0 < q -> 0 < K ->
  ((P - 1) ^ 2 < M <= P ^ 2)%nat -> IZR o - 1 < K / q <= IZR o ->
  table_of_levels d L M o level ->
  exists g : Transformer R,
    (length (blocks g) <= L * M + (2 * L + 1) * P ^ (d * L))%nat /\
    Forall (averaging_block d) (blocks g) /\
    (* 1. *)
    (forall k X j i, in_cell d L M eta k X -> (j < L)%nat -> (i < d)%nat ->
       forward d L g X j i = clip_to K (q * IZR (level k j i))) /\
    (* 2. *)
    bounded_by d L K (forward d L g) /\
    (* 3. *)
    one_active_head d g.
Proof.
  intros Hd HL HM Heta Hq HK [_ HP] _ Hlevel.
  rewrite Nat.pow_2_r in HP.
  destruct (counter_has_room o) as [s Hs].
  exists (digit_network REALS d L M (book_design d L M eta P P o s) level q K).
  split; [|split; [|split; [|split]]].
  - rewrite digit_network_depth; cbn [book_design side across]; nia.
  - apply digit_network_averages.
  - intros k X j i.
    apply book_network_on_a_cell; auto.
  - now apply digit_network_bounded.
  - now apply digit_network_one_head.
Qed.

(** * Rounding to levels *)

(** The whole number nearest to x, which is ⌊x + 1/2⌋. *)
Definition nearest_whole (x : R) : Z := (up (x + 1 / 2) - 1)%Z.

Lemma nearest_whole_near x : x - 1 / 2 < IZR (nearest_whole x) <= x + 1 / 2.
Proof.
  unfold nearest_whole.
  rewrite minus_IZR.
  pose proof (archimed (x + 1 / 2)).
  lra.
Qed.

Lemma whole_size (z n : Z) :
  - IZR n - 1 < IZR z < IZR n + 1 -> (Z.abs z <= n)%Z.
Proof.
  rewrite <- opp_IZR, <- minus_IZR, <- plus_IZR.
  intros [least%lt_IZR most%lt_IZR].
  lia.
Qed.

(** The table of f, in whole multiples of q. *)
Definition levels_of (M : nat) (q : R) (f : sequence -> sequence) k j i : Z :=
  nearest_whole (f (corner M k) j i / q).

Lemma neighbours_distance d L M k k' : (1 <= M)%nat -> neighbours d L k k' ->
  sqrt (error d L (corner M k) (corner M k')) = / INR M.
Proof.
  intros HM%lt_0_INR (j & i & Hj & Hi & same).
  rewrite <- (sqrt_pow2 (/ INR M)) by now left; apply Rinv_0_lt_compat.
  f_equal.
  rewrite <- flatten_error.
  unfold vector_error, flatten, corner.
  rewrite (Sum_single _ _ (j * d + i)); [|now apply entry_number|].
  - destruct (quotient_and_rest j d i Hi) as [-> ->].
    rewrite <- same, with_entry_same, S_INR by assumption.
    field.
    lra.
  - intros e He other.
    rewrite Nat.mul_comm in He.
    destruct (two_digits L d e He) as (Hj' & Hi' & split_e).
    rewrite <- same, with_entry_other by congruence.
    ring.
Qed.

Section Levels.
Variables (d L M : nat) (alpha K q : R) (f : sequence -> sequence).
Hypotheses (Hd : (1 <= d)%nat) (HL : (1 <= L)%nat) (HM : (1 <= M)%nat).
Hypotheses (Halpha : 0 < alpha <= 1) (HK : 0 < K) (Hf : holder d L alpha K f).
Hypothesis Hq : 0 < q.
Let d0 := INR (d * L).
(** What f can change between neighbours. *)
Let change := K * Rpower (INR M) (- alpha).

Let per_step : Rpower (/ INR M) alpha = Rpower (INR M) (- alpha).
Proof.
  unfold Rpower.
  rewrite ln_Rinv by now apply lt_0_INR.
  f_equal.
  ring.
Qed.

Lemma holder_levels o : change <= q -> K / q <= IZR o ->
  table_of_levels d L M o (levels_of M q f).
Proof.
  intros coarse Ho k k' j i Hk%corner_in_cube Hk'%corner_in_cube Hj Hi.
  destruct (Hf _ _ j i Hk Hk' Hj Hi) as [bounded smooth].
  pose proof (nearest_whole_near (f (corner M k) j i / q)) as near.
  pose proof (nearest_whole_near (f (corner M k') j i / q)) as near'.
  assert (scaled : forall x c, Rabs x <= c -> - (c / q) <= x / q <= c / q).
  { intros x c small.
    assert (- c <= x <= c) as range by (clear - small; abs).
    apply Rinv_0_lt_compat in Hq.
    clear - range Hq.
    nra. }
  unfold levels_of.
  split; [|split].
  - intros same.
    do 2 f_equal.
    apply (holder_reads_entries d L alpha K); auto.
    intros j' i' Hj' Hi'.
    unfold corner.
    now rewrite same.
  - apply scaled in bounded.
    apply whole_size.
    lra.
  - (* An entry of f/q changes by at most 1, and so its level does too. *)
    intros next.
    rewrite neighbours_distance, power_of_positive, per_step
      in smooth by auto using Rinv_0_lt_compat, lt_0_INR.
    pose proof (scaled _ q (Rle_trans _ _ _ smooth coarse)) as step.
    replace (q / q) with 1 in step by (field; lra).
    apply whole_size.
    rewrite minus_IZR.
    lra.
Qed.

Variables (eta : R) (g : sequence -> sequence).
Hypotheses (Heta : 0 < eta < 1) (Hg : bounded_by d L K g).
Hypothesis on_cells : forall k X j i,
  in_cell d L M eta k X -> (j < L)%nat -> (i < d)%nat ->
  g X j i = clip_to K (q * IZR (levels_of M q f k j i)).

(** The cells. *)
Lemma levels_on_a_cell k X : cube d L X -> in_cell d L M eta k X ->
  error d L (f X) (g X) <= d0 * (sqrt d0 * change + q / 2) ^ 2.
Proof.
  intros HX cell.
  apply error_le.
  intros j i Hj Hi.
  assert (HG : cube d L (corner M k)) by (apply corner_in_cube, cell).
  destruct (step_size M HM) as (_ & h & _).
  destruct (sqrt_dim (d * L)) as [root _]; [nia|].
  fold d0 in root.
  (* An input in the cell is within √d₀/M of G. *)
  assert (distance : sqrt (error d L X (corner M k)) <= sqrt d0 * / INR M).
  { rewrite <- (sqrt_pow2 (/ INR M)), <- sqrt_mult_alt
      by (apply pos_INR || lra).
    apply sqrt_le_1_alt, error_le.
    intros j' i' Hj' Hi'.
    destruct (cell j' i' Hj' Hi') as [_ inside].
    clear - inside h Heta.
    rewrite Rabs_pos_eq; nra. }
  assert (smooth : Rabs (f X j i - f (corner M k) j i) <= sqrt d0 * change).
  { eapply Rle_trans; [now apply Hf|].
    apply (power_below _ _ alpha) in distance; [|lra].
    rewrite <- Rpower_mult_distr, per_step in distance by lra.
    pose proof (Rle_Rpower _ alpha 1 root (proj2 Halpha)) as shrinks.
    rewrite Rpower_1 in shrinks by lra.
    replace (sqrt d0 * change)
      with (K * (sqrt d0 * Rpower (INR M) (- alpha))) by (unfold change; ring).
    apply Rmult_le_compat_l, (Rle_trans _ _ _ distance), Rmult_le_compat_r;
      auto using Rlt_le, Rpower_pos. }
  (* The level is within q/2 of f(G), and clipping takes it no further away. *)
  rewrite (on_cells k) by assumption.
  unfold levels_of.
  destruct (Hf _ _ j i HG HG Hj Hi) as [bounded _].
  set (y := f (corner M k) j i) in *.
  pose proof (nearest_whole_near (y / q)) as near.
  assert (rounded : y - q / 2 <= q * IZR (nearest_whole (y / q)) <= y + q / 2).
  { assert (q * (y / q) = y) as back by (field; lra).
    clear - near back Hq.
    nra. }
  clear - smooth bounded rounded.
  unfold clip_to, Rmax, Rmin.
  repeat destruct Rle_dec; abs.
Qed.

(** The gaps have a volume of at most d₀ η, and there an entry is off by at
    most 2K. *)
Lemma error_of_levels b :
  d0 * (sqrt d0 * change + q / 2) ^ 2 + 4 * d0 ^ 2 * K ^ 2 * eta < b ->
  integral_below d L (fun X => error d L (f X) (g X)) b.
Proof.
  intros Hb.
  assert (0 < d0) by (apply lt_0_INR; nia).
  set (small := d0 * (sqrt d0 * change + q / 2) ^ 2) in *.
  set (big := d0 * (2 * K) ^ 2).
  assert (0 <= small) by (apply Rmult_le_pos; [lra | apply pow2_ge_0]).
  assert (0 < big) by (apply Rmult_lt_0_compat; [|apply pow_lt]; lra).
  set (room := (b - small - big * (d0 * eta)) / 2).
  assert (0 < room) by (unfold room, big; lra).
  assert (0 < room / big) by now apply Rdiv_lt_0_compat.
  replace b with (small + room + big * (d0 * eta + room / big))
    by (unfold room; field; lra).
  apply (integral_with_exception d L (fun _ => small) _ (in_gaps d L M eta)).
  - assumption.
  - apply (integral_of_bounded _ _ _ small); intros; lra.
  - destruct (volume_of_the_gaps d L M eta Hd HL HM Heta) as [exactly at_most].
    apply exactly.
    fold d0 in at_most.
    lra.
  - intros X HX.
    destruct (Classical_Prop.classic (exists k, in_cell d L M eta k X))
      as [[k cell] | gap].
    + left.
      now apply (levels_on_a_cell k).
    + right.
      split; [now split|].
      pose proof (error_anywhere d L alpha K f g X Hf Hg HX) as anywhere.
      fold d0 big in anywhere.
      lra.
Qed.
End Levels.

(** Example for prop-digit-table. The running example in quarters, on a grid of
    sixteen cells. At (1/2, 1/4) its first entry is 3/8, which rounds to 1/2. *)
Example running_example_in_quarters : exists g,
  (length (blocks g) <= 28)%nat /\
  (forall k X j, in_cell 1 2 4 (1 / 2) k X -> (j < 2)%nat ->
     forward 1 2 g X j O =
     clip_to 1 (1 / 4 * IZR (levels_of 4 (1 / 4) running_example k j O))) /\
  forward 1 2 g (corner 4 (fun j _ => 2 - j)%nat) O O = 1 / 2.
Proof.
  assert (four : INR 4 = 4) by (simpl; lra).
  destruct (digit_table 1 2 4 2 (1 / 2) (1 / 4) 1 4
    (levels_of 4 (1 / 4) running_example)) as (g & depth & _ & cells & _);
    try (simpl; lia || lra).
  - apply (holder_levels 1 2 4 1 1); try (lia || lra).
    + apply running_example_is_holder.
    + rewrite Rpower_Ropp, Rpower_1; rewrite four; lra.
  - exists g.
    split; [exact depth|].
    split; [auto|].
    rewrite (cells (fun j _ => 2 - j)%nat); [|intros j i _ _; rewrite four|..];
      try (lia || split; lia || lra).
    unfold levels_of, nearest_whole.
    rewrite <- (tech_up _ 3).
    + unfold clip_to.
      simpl.
      rewrite Rmin_right, Rmax_right; lra.
    + unfold running_example, reshape, flatten, corner.
      simpl.
      lra.
    + unfold running_example, reshape, flatten, corner.
      simpl.
      lra.
Qed.

(** * The rate *)

Lemma lone_averages d F :
  (width F <= 11 * d)%nat -> averaging_block d (lone REALS F).
Proof.
  split; [assumption|].
  eexists.
  repeat split.
  cbn.
  ring.
Qed.

(** Between a number that passes a test and a larger one that fails it, there
    is one that passes while the next fails. *)
Lemma last_to_pass (passes : nat -> Prop) n :
  passes 1%nat -> ~ passes (S n) ->
  exists P, (1 <= P)%nat /\ passes P /\ ~ passes (S P).
Proof.
  intros first.
  induction n as [|n IH]; intros fails; [easy|].
  destruct (Classical_Prop.classic (passes (S n))); [|auto].
  exists (S n).
  auto with arith.
Qed.

(** This is (4 d₀)^(2/d₀) ≤ 8. *)
Lemma square_below_eights n : (2 <= n -> (4 * n) ^ 2 <= 8 ^ n)%nat.
Proof. induction 1; cbn [Nat.pow] in *; nia. Qed.

Section Rate.
Variables (d L D : nat) (alpha K : R) (f : sequence -> sequence).
Hypotheses (Hd0 : (2 <= d * L)%nat) (HD : (1 <= D)%nat).
Hypotheses (Halpha : 0 < alpha <= 1) (HK : 0 < K) (Hf : holder d L alpha K f).
Let d0 := INR (d * L).
Let rate := Rpower (INR D) (- 2 * alpha / d0).

(** What the theorem asks for, with at most D blocks. *)
Let serves (g : Transformer R) : Prop :=
  (length (blocks g) <= D)%nat /\
  Forall (averaging_block d) (blocks g) /\ at_most_one_active g /\
  bounded_by d L K (forward d L g) /\
  L2_below d L f (forward d L g) (48 * d0 * K * rate).

Let at_least_two : 2 <= d0.
Proof. exact (le_INR 2 _ Hd0). Qed.

(** If D² ≤ (32 M)^d₀, then M^(−α) ≤ 32 D^(−2α/d₀). *)
Lemma grid_against_rate M : (1 <= M)%nat -> (D ^ 2 <= (32 * M) ^ (d * L))%nat ->
  Rpower (INR M) (- alpha) <= 32 * rate.
Proof.
  intros HM%lt_0_INR fine%le_INR.
  apply lt_0_INR in HD.
  rewrite !pow_INR, mult_INR in fine.
  replace (INR 32) with 32 in fine by (simpl; lra).
  assert (logs : 2 * ln (INR D) <= d0 * (ln 32 + ln (INR M))).
  { change 2 with (INR 2).
    unfold d0.
    rewrite <- ln_mult, <- !ln_pow by lra.
    destruct fine as [less | ->]; [left | lra].
    apply ln_increasing; [now apply pow_lt | exact less]. }
  assert (0 < ln 32) by (rewrite <- ln_1; apply ln_increasing; lra).
  rewrite <- (exp_ln 32) by lra.
  unfold rate, Rpower.
  rewrite <- exp_plus.
  apply exp_le.
  assert (2 * ln (INR D) / d0 <= ln 32 + ln (INR M)) as divided.
  { apply Rmult_le_reg_l with d0; [lra|].
    field_simplify; lra. }
  clear - H divided Halpha.
  nra.
Qed.

(** Few blocks. One layer returns zero. *)
Lemma few_root_blocks : (D < 4 * (d * L))%nat -> exists g, serves g.
Proof.
  intros few.
  set (F := rowwise REALS d (fun _ => finish REALS 0 0 0 0)).
  set (g := assemble REALS [] (idle_head REALS) [F]).
  assert (bounded : bounded_by d L K (forward d L g)).
  { intros X j i _ Hi.
    unfold g.
    rewrite forward_assemble by easy.
    cbn [stack fold_left].
    unfold F.
    rewrite rowwise_acts, finish_acts by exact Hi.
    lra. }
  exists g.
  split; [exact HD|].
  split; [|split; [|split]].
  - constructor; [apply lone_averages | constructor].
    unfold F.
    rewrite (rowwise_width _ _ 4) by reflexivity.
    lia.
  - exists [], (lone REALS F), [].
    split; [reflexivity | constructor].
  - exact bounded.
  - (* The bound is at least 3/2 · d₀ K, and g is off by at most √d₀ · 2K. *)
    assert (large : 1 <= 32 * rate).
    { rewrite <- (Rpower_of_one (- alpha)).
      apply (grid_against_rate 1); [lia|].
      transitivity (8 ^ (d * L))%nat.
      - rewrite <- square_below_eights by exact Hd0.
        apply Nat.pow_le_mono_l.
        lia.
      - apply Nat.pow_le_mono_l.
        lia. }
    assert (0 < d0 * K) by nra.
    apply integral_weaken with ((3 / 2 * d0 * K) ^ 2); [apply pow_incr; nra|].
    apply (integral_of_bounded _ _ _ (d0 * (2 * K) ^ 2)).
    + assert (0 < d0 * K * K) by nra.
      nra.
    + intros X.
      now apply (error_anywhere d L alpha).
Qed.

(** The grid. P is the largest whole number with 4 d₀ P^d₀ ≤ D. *)
Lemma root_grid : (4 * (d * L) <= D -> exists P, 1 <= P /\
  4 * (d * L) * P ^ (d * L) <= D /\ D ^ 2 <= (32 * (P * P)) ^ (d * L))%nat.
Proof.
  clear - Hd0.
  set (n := (d * L)%nat) in *.
  intros many.
  destruct (last_to_pass (fun P => 4 * n * P ^ n <= D)%nat D)
    as (P & HP & fits & too_large).
  { rewrite Nat.pow_1_l.
    lia. }
  { pose proof (base_below_power (S D) n).
    nia. }
  exists P.
  repeat split; [assumption..|].
  transitivity ((4 * n * (2 * P) ^ n) ^ 2)%nat.
  - apply Nat.pow_le_mono_l.
    transitivity (4 * n * S P ^ n)%nat; [lia|].
    apply Nat.mul_le_mono_l, Nat.pow_le_mono_l.
    lia.
  - replace (32 * (P * P))%nat with (8 * (2 * P * (2 * P)))%nat by lia.
    rewrite (Nat.pow_mul_l (4 * n)), (Nat.pow_mul_l 8).
    rewrite (Nat.pow_mul_l (2 * P)), <- Nat.pow_2_r.
    now apply Nat.mul_le_mono_r, square_below_eights.
Qed.

(** The bracket is largest at d₀ = 2, where it is below 9/4. *)
Lemma bracket_below q : 0 < q ->
  d0 * (sqrt d0 * q + q / 2) ^ 2 + 4 * d0 ^ 2 * q ^ 2 / 10
  < (3 / 2 * d0 * q) ^ 2.
Proof.
  intros Hq.
  pose proof at_least_two as two.
  pose proof (sqrt_pos d0) as root.
  pose proof (sqrt_sqrt d0 ltac:(lra)) as E.
  clear - Hq two root E.
  assert (141 / 100 <= sqrt d0) by nra.
  assert (bracket : (sqrt d0 + 1 / 2) ^ 2 + 2 / 5 * d0 < 9 / 4 * d0) by nra.
  apply (Rmult_lt_compat_l (d0 * q ^ 2)) in bracket; [lra|].
  apply Rmult_lt_0_compat; [lra | now apply pow_lt].
Qed.

Lemma many_root_blocks : (4 * (d * L) <= D)%nat -> exists g, serves g.
Proof.
  intros (P & HP & fits & fine)%root_grid.
  assert (1 <= d /\ 1 <= L /\ 1 <= P * P)%nat as (Hd & HL & HM) by nia.
  set (M := (P * P)%nat) in *.
  apply (grid_against_rate M HM) in fine.
  set (r := Rpower (INR M) (- alpha)) in *.
  assert (Hr : 0 < r <= 1).
  { split; [apply Rpower_pos|].
    rewrite <- (Rpower_O (INR M)) by now apply lt_0_INR.
    apply Rle_Rpower; [now apply (le_INR 1) | lra]. }
  (* The levels. *)
  set (q := K * r).
  assert (Hq : 0 < q) by now apply Rmult_lt_0_compat.
  set (o := (1 - up (- (K / q)))%Z).
  assert (Ho : IZR o - 1 < K / q <= IZR o).
  { unfold o.
    rewrite minus_IZR.
    pose proof (archimed (- (K / q))).
    lra. }
  assert (Heta : 0 < r ^ 2 / 10 < 1) by (clear - Hr; nra).
  destruct (digit_table d L M P (r ^ 2 / 10) q K o (levels_of M q f))
    as (g & depth & shape & cells & bounded & active); try assumption.
  { rewrite !Nat.pow_2_r.
    clear - HP.
    nia. }
  { apply (holder_levels d L M alpha K); auto using Rle_refl.
    apply Ho. }
  exists g.
  split; [|split; [exact shape | split; [|split; [exact bounded|]]]].
  - (* The network fits, since M ≤ P^d₀. *)
    assert (M <= P ^ (d * L))%nat as small.
    { unfold M.
      rewrite <- Nat.pow_2_r.
      apply Nat.pow_le_mono_r; lia. }
    assert (3 * L + 1 <= 4 * (d * L))%nat as factor by (clear - Hd HL; nia).
    apply (Nat.mul_le_mono_r _ _ (P ^ (d * L))) in factor.
    apply (Nat.mul_le_mono_l _ _ L) in small.
    lia.
  - destruct active as (before & B & after & H & i & parts & others & _).
    now exists before, B, after.
  - (* Its error is below 3/2 · d₀ q. *)
    apply integral_weaken with ((3 / 2 * d0 * q) ^ 2).
    + assert (0 < d0 * K) as positive by (apply Rmult_lt_0_compat; lra).
      apply pow_incr.
      unfold q.
      clear - positive Hr fine.
      nra.
    + apply (error_of_levels d L M alpha K q) with (eta := r ^ 2 / 10); auto.
      pose proof (bracket_below q Hq) as bracket.
      fold d0 r.
      unfold q in *.
      lra.
Qed.

(** Any D ≥ (48 d₀ K/ε)^(d₀/(2α)) makes the bound at most ε. *)
Lemma enough_root_blocks eps : 0 < eps ->
  Rpower (48 * d0 * K / eps) (d0 / (2 * alpha)) <= INR D ->
  0 <= 48 * d0 * K * rate <= eps.
Proof.
  intros Heps deep.
  set (c := 48 * d0 * K / eps) in *.
  assert (0 < c) by (apply Rdiv_lt_0_compat; nra).
  assert (root : c <= Rpower (INR D) (2 * alpha / d0)).
  { rewrite <- (Rpower_1 c) by assumption.
    replace 1 with (d0 / (2 * alpha) * (2 * alpha / d0)) by (field; lra).
    rewrite <- Rpower_mult.
    apply Rle_Rpower_l.
    - left.
      apply Rdiv_lt_0_compat; lra.
    - split; [apply Rpower_pos | exact deep]. }
  unfold rate.
  replace (- 2 * alpha / d0) with (- (2 * alpha / d0)) by lra.
  rewrite Rpower_Ropp.
  set (p := Rpower (INR D) (2 * alpha / d0)) in *.
  assert (E : 48 * d0 * K * / p * p = c * eps) by (unfold c; field; lra).
  clear - Heps H root E.
  split; nra.
Qed.
End Rate.

(** * The theorem *)

(** Reading of book-root-depth: The L² error is below ε if the squared error
    lies under finitely many boxes of total volume below ε². *)

(** Twin of book-root-depth. D − 1 < x ≤ D says that D is x rounded up. *)
Theorem root_depth (d L D : nat) (alpha K : R) f :
  (2 <= d * L)%nat -> 0 < alpha <= 1 -> 0 < K ->
  holder d L alpha K f ->
  (1 <= D)%nat ->
  let d0 := INR (d * L) in
  exists g : Transformer R,
    length (blocks g) = D /\
    L2_below d L f (forward d L g)
      (48 * d0 * K * Rpower (INR D) (- 2 * alpha / d0)) /\
    Forall (averaging_block d) (blocks g) /\
    at_most_one_active g /\
    bounded_by d L K (forward d L g) /\
    (* In particular: *)
    (forall eps, 0 < eps ->
       INR D - 1 < Rpower (48 * d0 * K / eps) (d0 / (2 * alpha)) <= INR D ->
       L2_below d L f (forward d L g) eps).
Proof.
  intros Hd0 Halpha HK Hf HD d0.
  destruct (match le_lt_dec (4 * (d * L)) D with
    | left many => many_root_blocks d L D alpha K f Hd0 HD Halpha HK Hf many
    | right few => few_root_blocks d L D alpha K f Hd0 HD Halpha HK Hf few
    end) as (short & fits & shape & active & bounded & close).
  destruct (padded (averaging_block d) d L short D)
    as (g & depth & shape' & active' & same); [|assumption..|].
  { apply lone_averages, Nat.le_0_l. }
  exists g.
  rewrite same.
  do 5 (split; [assumption|]).
  intros eps Heps [_ deep].
  revert close.
  now apply integral_weaken, pow_incr, enough_root_blocks.
Qed.

(** Example for book-root-depth. For the running example and ε = 1/2, the
    theorem asks for 192 blocks, where Theorem H-4.1 asks for 1296. *)
Example running_example_in_192_blocks : exists g,
  length (blocks g) = 192%nat /\
  L2_below 1 2 running_example (forward 1 2 g) (1 / 2).
Proof.
  pose proof running_example_is_holder.
  destruct (root_depth 1 2 192 1 1 running_example)
    as (g & depth & _ & _ & _ & _ & tolerance); try (assumption || lia || lra).
  exists g.
  split; [exact depth|].
  apply tolerance; [lra|].
  replace (INR (1 * 2) / (2 * 1)) with 1 by (simpl; lra).
  rewrite Rpower_1, !INR_IZR_INZ; simpl; lra.
Qed.
